"""A guest's secret: good for one resource, and sent as a token or used to sign a URL."""

import base64
import hashlib
import hmac
import secrets
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import TypeAlias
from urllib.parse import quote, unquote, urlsplit

from stoker.guests.identifiers import derived_id
from stoker.model.resource import Context
from stoker.model.shelf import Document

KIND = "guest_key"
TOKEN_PREFIX = "stoker_"
"""Tells a guest's token from one that only Keystone can check."""

Find: TypeAlias = Callable[[str, str], Document | None]
"""Gives a document of any project, by its kind and ID."""

_ID_LENGTH = 32
_DIGESTS = {"HmacSHA256": hashlib.sha256, "HmacSHA1": hashlib.sha1}


class Purpose(StrEnum):
    SIGNAL = "signal"
    """To signal one handle or deployment."""
    SCALE = "scale"
    """To apply one scaling policy."""
    READ = "read"
    """To read the metadata of resources."""


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    secret: str = field(repr=False)
    purpose: str
    target: str
    """The physical ID of the resource that it was issued for."""
    project_id: str
    root_id: str
    stack_id: str
    stack_name: str
    resources: list[str] | None
    """The names, in that stack, that it is good for. None stands for all of them."""
    base: str
    """The URL that the guest was given, which a proxy may have changed on the way."""

    @property
    def token(self) -> str:
        return f"{TOKEN_PREFIX}{self.id}{self.secret}"

    def allows(self, purpose: Purpose, stack: str, resource: str) -> bool:
        """`stack` is a name or an ID, as the request gave it."""
        return (
            purpose == self.purpose
            and stack in (self.stack_id, self.stack_name)
            and (self.resources is None or resource in self.resources)
        )


def key_id(ctx: Context) -> str:
    return derived_id(ctx, KIND).hex


def issue(ctx: Context, purpose: Purpose, base: str, resources: list[str] | None) -> Key:
    """The instance's one key. Issuing it again keeps its secret."""
    earlier = ctx.shelf.get(KIND, key_id(ctx))
    key = Key(
        id=key_id(ctx),
        secret=earlier.body["secret"] if earlier else secrets.token_hex(20),
        purpose=purpose.value,
        target=ctx.physical_id or "",
        project_id=ctx.stack.project_id,
        root_id=ctx.stack.root_id,
        stack_id=ctx.stack.id,
        stack_name=ctx.stack.name,
        resources=resources,
        base=base,
    )
    if earlier is None or earlier.body != asdict(key):
        ctx.shelf.put(KIND, key.id, asdict(key), ctx.stack.root_id)
    return key


def revoke(ctx: Context) -> None:
    ctx.shelf.delete(KIND, key_id(ctx))


def by_token(find: Find, token: str) -> Key | None:
    """The key that an X-Auth-Token header proves its sender to hold."""
    key = _load(find, token.removeprefix(TOKEN_PREFIX)[:_ID_LENGTH])
    return key if key and _equal(key.token, token) else None


def by_signature(
    find: Find, method: str, host: str, path: str, parameters: Mapping[str, str]
) -> Key | None:
    """The key that signed a request. `path` is as it was sent, and `parameters` are decoded."""
    key = _load(find, parameters.get("AWSAccessKeyId", ""))
    if key is None or parameters.get("SignatureMethod") not in _DIGESTS:
        return None
    given = urlsplit(key.base)
    hosts = {host, host.rpartition(":")[0] or host, given.netloc}
    signatures = [
        sign(key.secret, method, each, prefix + unquote(path), parameters)
        for each in hosts
        for prefix in {"", given.path}
    ]
    return (
        key if any(_equal(each, parameters.get("Signature", "")) for each in signatures) else None
    )


def sign(secret: str, method: str, host: str, path: str, parameters: Mapping[str, str]) -> str:
    """AWS signature version 2, over the decoded path, as Heat's clients expect."""
    query = "&".join(
        f"{_escape(name)}={_escape(value)}"
        for name, value in sorted(parameters.items())
        if name != "Signature"
    )
    text = "\n".join([method, host.lower(), path, query]).encode(errors="replace")
    digest = hmac.digest(secret.encode(), text, _DIGESTS[parameters["SignatureMethod"]])
    return base64.b64encode(digest).decode()


def _escape(text: str) -> str:
    return quote(text, safe="", errors="replace")


def _load(find: Find, id: str) -> Key | None:
    well_formed = len(id) == _ID_LENGTH and id.isascii() and id.isalnum()
    document = find(KIND, id) if well_formed else None
    return Key(**document.body) if document else None


def _equal(ours: str, theirs: str) -> bool:
    return hmac.compare_digest(ours.encode(), theirs.encode(errors="replace"))
