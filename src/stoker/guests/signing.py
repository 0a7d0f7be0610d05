"""AWS request signatures: version 2 for signed URLs and os-collect-config, and 4 for cfn-hup."""

import base64
import hashlib
import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote

DIGESTS = {"HmacSHA256": "sha256", "HmacSHA1": "sha1"}

_ALGORITHM = "AWS4-HMAC-SHA256"
_AUTHORIZATION = re.compile(
    _ALGORITHM + r" Credential=(\w+)/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)"
)


def version_2(secret: str, method: str, host: str, path: str, query: Mapping[str, str]) -> str:
    """`path` is decoded first, as Heat's clients expect."""
    signed = {name: value for name, value in query.items() if name != "Signature"}
    text = _bytes("\n".join([method, host.lower(), path, _canonical(signed)]))
    digest = hmac.digest(secret.encode(), text, DIGESTS[query["SignatureMethod"]])
    return base64.b64encode(digest).decode()


@dataclass(frozen=True, slots=True)
class Authorization:
    """The header of a request that is signed with version 4."""

    key_id: str
    scope: str
    header_names: str
    signature: str

    @classmethod
    def parse(cls, header: str) -> "Authorization | None":
        match = _AUTHORIZATION.fullmatch(header)
        return cls(*match.groups()) if match else None

    def expected(
        self, secret: str, method: str, target: str, headers: Mapping[str, str], body: bytes
    ) -> str:
        """Compute the expected signature. The names in `headers` must be in lower case."""
        path, _, query = target.partition("?")
        lines = [
            f"{name}:{' '.join(headers.get(name, '').split())}\n"
            for name in self.header_names.split(";")
        ]
        canonical = _canonical(dict(parse_qsl(query, keep_blank_values=True)))
        request = [method, path, canonical, "".join(lines), self.header_names, _hash(body)]
        date = headers.get("x-amz-date", "")
        text = "\n".join([_ALGORITHM, date, self.scope, _hash(_bytes("\n".join(request)))])
        key = f"AWS4{secret}".encode()
        for step in [*self.scope.split("/"), text]:
            key = hmac.digest(key, _bytes(step), "sha256")
        return key.hex()


def _canonical(query: Mapping[str, str]) -> str:
    pairs = ([quote(_bytes(part), safe="") for part in pair] for pair in sorted(query.items()))
    return "&".join(map("=".join, pairs))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
