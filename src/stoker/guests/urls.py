"""Chooses how a guest reaches Stoker, builds the guest's URLs, and checks that they can work."""

import ipaddress
from collections.abc import Awaitable, Callable
from typing import Literal
from urllib.parse import quote, unquote, urlencode, urlsplit

from stoker.guests import keys, signing
from stoker.guests.configs import timestamp
from stoker.model.clock import now
from stoker.model.cloud import Cloud
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Refused
from stoker.model.resource import Context

SWIFT = "object-store"

_NO_TRANSPORT_HINT = "give --listen an address that servers can reach, or use `stoker serve`"


class NoTransport(Refused):
    """Guests cannot use Swift, for the given reason, and no listener replaces it."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"guests have no way to reach Stoker: nothing listens for them, and {reason}",
            hint=f"To go on, {_NO_TRANSPORT_HINT}.",
        )


def listener(ctx: Context, *, native: bool = False) -> str | None:
    """The URL of Stoker's listener. Each of its addresses serves both APIs."""
    given = ctx.guest_urls
    url = (given.native or given.cfn) if native else (given.cfn or given.native)
    return url.rstrip("/") if url else None


def listener_lasts(ctx: Context) -> bool:
    """Whether guests will still be answered when this run has ended."""
    return listener(ctx) is not None and not ctx.guest_urls.temporary


def swift_root(ctx: Context) -> str | None:
    """The project's account in Swift, as guests see it."""
    return ctx.cloud.endpoint(SWIFT, "public")


async def why_no_swift(cloud: Cloud) -> str | None:
    """Why guests cannot use the object store, as far as reads can tell."""
    if not (cloud.endpoint(SWIFT, "public") and cloud.endpoint(SWIFT)):
        return "the cloud has no Swift"
    if not await cloud.supports(SWIFT, "account"):
        return "these credentials may not use the object store"
    if not await cloud.supports(SWIFT, "tempurl"):
        return "the object store has no temporary URLs for GET and PUT"
    return None


async def choose(
    ctx: Context,
    open_swift: Callable[[], Awaitable[object]] | None = None,
    *,
    prefer_swift: bool,
    native: bool = False,
) -> str | None:
    """The listener's URL, or None for Swift. Raises `NoTransport` if neither can be used.

    `open_swift` is called if Swift is chosen. If it raises `NoTransport`, the listener is used.
    """
    url = listener(ctx, native=native)
    if url and not prefer_swift:
        return url
    try:
        if reason := await why_no_swift(ctx.cloud):
            raise NoTransport(reason)
        if open_swift:
            await open_swift()
    except NoTransport:
        if url is None:
            raise
        return url
    return None


async def plan_issues(
    ctx: Context,
    *,
    prefer_swift: bool,
    native: bool = False,
    if_no_way: Literal["error", "warning"] = "error",
) -> list[PropertyIssue]:
    """The warnings and errors for a plan about the URL that `choose` will return."""
    try:
        url = await choose(ctx, prefer_swift=prefer_swift, native=native) or swift_root(ctx) or ""
    except NoTransport as refusal:
        return [PropertyIssue(refusal.message, None, _NO_TRANSPORT_HINT, if_no_way)]
    reason = why_unreachable(ctx.cloud, url)
    if reason is None:
        return []
    message = f"guests will be given {urlsplit(url).scheme}://{urlsplit(url).netloc}, {reason}"
    suggestion = "listen on an address that servers can reach, or name one with --guest-url"
    return [PropertyIssue(message, None, suggestion, "warning")]


def native_signal(ctx: Context, base: str) -> str:
    stack = ctx.stack
    steps = [stack.project_id, "stacks", stack.name, stack.id, "resources", ctx.name, "signal"]
    return f"{base}/v1/" + "/".join(quote(step, safe="") for step in steps)


def presigned(ctx: Context, key: keys.GuestKey, route: Literal["waitcondition", "signal"]) -> str:
    """A URL that needs no header. `waitcondition` takes a PUT, and `signal` a POST."""
    stack, base = ctx.stack, urlsplit(key.base)
    steps = [f"arn:openstack:heat::{stack.project_id}:stacks", stack.name, stack.id, "resources"]
    path = f"/v1/{route}/" + "/".join(quote(step, safe="") for step in [*steps, ctx.name])
    query = {"SignatureMethod": "HmacSHA256", "SignatureVersion": "2", "AWSAccessKeyId": key.id}
    if key.purpose == keys.Purpose.SIGNAL:
        query["Timestamp"] = timestamp(now())
    method = "PUT" if route == "waitcondition" else "POST"
    signature = signing.version_2(key.secret, method, base.netloc, base.path + unquote(path), query)
    return f"{key.base}{path}?{urlencode({**query, 'Signature': signature})}"


def without_secret(url: str) -> str:
    return url.partition("?")[0]


def why_unreachable(cloud: Cloud, url: str) -> str | None:
    parts = urlsplit(url)
    if is_loopback(parts.hostname or ""):
        return "a loopback address, which a server cannot reach"
    for service in ("orchestration", "cloudformation", SWIFT):
        public, internal = (
            urlsplit(cloud.endpoint(service, interface) or "").netloc
            for interface in ("public", "internal")
        )
        if parts.netloc == internal != public:
            return f"the internal endpoint of {service}, which servers seldom can reach"
    return None


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
