"""Guest credentials. A key is issued for one resource, and is sent as a token or signs a URL."""

import hashlib
import hmac
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import TypeAlias
from urllib.parse import unquote, urlsplit

from stoker.guests import signing
from stoker.guests.identifiers import derived_id
from stoker.model.documents import Document
from stoker.model.resource import Context

KIND = "guest_key"
POLICY = "access_policy"
TOKEN_PREFIX = "stoker_"
"""Distinguishes a guest's token from a Keystone token."""

Find: TypeAlias = Callable[[str, str], Document | None]
"""Looks up a document in any project, by kind and ID."""

_ID_LENGTH = 32


class Purpose(StrEnum):
    SIGNAL = "signal"
    """To signal one handle or deployment."""
    SCALE = "scale"
    """To apply one scaling policy."""
    READ = "read"
    """To read the metadata of resources."""


@dataclass(frozen=True, slots=True)
class GuestKey:
    id: str
    secret: str = field(repr=False)
    purpose: str
    target: str
    """The physical ID of the resource that the key was issued for."""
    project_id: str
    root_id: str
    stack_id: str
    stack_name: str
    resources: list[str] | None
    """The names of the resources in the stack that the key may access. None means all."""
    base: str
    """The base URL that the guest was given. A proxy may rewrite it in requests."""
    policies: list[str] = field(default_factory=list)
    """Names of access policies in the stack. Each one narrows `resources` when the key is used."""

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


def policy_id(stack_id: str, name: str) -> str:
    return hashlib.sha256(f"{stack_id}/{name}".encode()).hexdigest()


def current(ctx: Context) -> GuestKey | None:
    document = ctx.documents.get(KIND, key_id(ctx))
    return GuestKey(**document.body) if document else None


def issue(
    ctx: Context,
    purpose: Purpose,
    base: str,
    resources: list[str] | None,
    policies: Sequence[str] = (),
) -> GuestKey:
    """Create or update the instance's only key. Issuing the key again keeps its secret."""
    earlier = current(ctx)
    key = GuestKey(
        id=key_id(ctx),
        secret=earlier.secret if earlier else secrets.token_hex(20),
        purpose=purpose.value,
        target=ctx.physical_id or "",
        project_id=ctx.stack.project_id,
        root_id=ctx.stack.root_id,
        stack_id=ctx.stack.id,
        stack_name=ctx.stack.name,
        resources=resources,
        base=base,
        policies=list(policies),
    )
    if key != earlier:
        ctx.documents.put(KIND, key.id, asdict(key), ctx.stack.root_id)
    return key


def revoke(ctx: Context) -> None:
    ctx.documents.delete(KIND, key_id(ctx))


def by_token(find: Find, token: str) -> GuestKey | None:
    """The key that matches the token in an X-Auth-Token header."""
    key = _load(find, token.removeprefix(TOKEN_PREFIX)[:_ID_LENGTH])
    return key if key and _equal(key.token, token) else None


def by_signature(
    find: Find, method: str, host: str, path: str, parameters: Mapping[str, str]
) -> GuestKey | None:
    """The key that signed a request. `path` is as it was sent, and `parameters` are decoded."""
    key = _load(find, parameters.get("AWSAccessKeyId", ""))
    if key is None or parameters.get("SignatureMethod") not in signing.DIGESTS:
        return None
    given = urlsplit(key.base)
    hosts = {host, host.rpartition(":")[0] or host, given.netloc}
    signatures = [
        signing.version_2(key.secret, method, signed_host, prefix + unquote(path), parameters)
        for signed_host in hosts
        for prefix in {"", given.path}
    ]
    return (
        key
        if any(_equal(signature, parameters.get("Signature", "")) for signature in signatures)
        else None
    )


def by_authorization(
    find: Find, method: str, target: str, headers: Mapping[str, str], body: bytes
) -> GuestKey | None:
    """The key that signed a request's Authorization header. `target` is its raw path and query."""
    headers = {name.lower(): value for name, value in headers.items()}
    given = signing.Authorization.parse(headers.get("authorization", ""))
    key = _load(find, given.key_id) if given else None
    if given is None or key is None:
        return None
    expected = given.expected(key.secret, method, target, headers, body)
    return key if _equal(expected, given.signature) else None


def _load(find: Find, id: str) -> GuestKey | None:
    well_formed = len(id) == _ID_LENGTH and id.isascii() and id.isalnum()
    document = find(KIND, id) if well_formed else None
    if document is None:
        return None
    key = GuestKey(**document.body)
    for name in key.policies:
        policy = find(POLICY, policy_id(key.stack_id, name))
        allowed = policy.body["resources"] if policy else []
        both = [
            resource for resource in allowed if key.resources is None or resource in key.resources
        ]
        key = replace(key, resources=both)
    return key


def _equal(ours: str, theirs: str) -> bool:
    return hmac.compare_digest(ours.encode(), theirs.encode(errors="replace"))
