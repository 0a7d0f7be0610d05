"""Finds a wait condition whose signals would have to share one object in Swift.

A new handle then uses the listener. With no listener, or a handle that exists, the plan is refused.
"""

from collections.abc import Iterator

from stoker.guests import configs, uploads, urls
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Peer
from stoker.model.resource import Context, Readers
from stoker.model.values import Unknown, Value, leaves
from stoker.resources.heat.handles import AVOID_SWIFT, Handle

_USER_DATA = ("user_data", "UserData")
_DEPLOYED = ("config", "input_values")
_SENT_UNCHANGED = ("metadata", "personality")


def check(count: Value, readers: Readers) -> Iterator[PropertyIssue]:
    handle, ctx = readers.type, readers.ctx
    if count == 1 or not isinstance(handle, Handle) or not handle.uses_swift(ctx):
        return
    shared, own = handle.url_attributes(ctx)
    given_shared = readers.reached(shared)
    if own and not given_shared and (readers.reached(own) or own & readers.in_outputs):
        return
    exists = "url" in ctx.data
    if not (given_shared or shared & readers.in_outputs or (exists and not own)):
        return
    senders = sum(_gets_own_url(ctx, peer) for peer in readers.reached(shared | own))
    if isinstance(count, int) and senders >= count:
        return
    if urls.listener(ctx) and "swift" not in ctx.data:
        ctx.plan_notes[AVOID_SWIFT] = True
        return

    wanted = count if isinstance(count, int) else "its"
    message = (
        f"{wanted} signals would come through Swift from {senders} server(s) or deployment(s) "
        f"with a URL of their own, and Swift loses signals that overlap at one URL"
    )
    remedies = ["signal with curl_cli"] if own else []
    if urls.listener_lasts(ctx):
        remedies.append("rename the handle, so that a new handle is created at the service")
    else:
        remedies.append("run with --listen" + (f" and --replace {ctx.path}" if exists else ""))
    # An older handle's guests already have its URL.
    is_older = exists and "prefix_url" not in ctx.data
    yield PropertyIssue(message, None, ", or ".join(remedies), "warning" if is_older else "error")


def _gets_own_url(ctx: Context, peer: Peer) -> bool:
    """Only user data and deployments are rewritten for each guest."""

    def may_hold_url(names: tuple[str, ...]) -> bool:
        values = leaves([peer.properties.get(name) for name in names])
        return any(
            isinstance(value, Unknown)
            or (isinstance(value, str) and uploads.SIGNATURE in _text(ctx, value))
            for value in values
        )

    if "signal_transport" in peer.properties and "server" in peer.properties:
        return may_hold_url(_DEPLOYED)
    is_server = peer.kind in ("OS::Nova::Server", "AWS::EC2::Instance")
    return is_server and may_hold_url(_USER_DATA) and not may_hold_url(_SENT_UNCHANGED)


def _text(ctx: Context, value: str) -> str:
    """A reference to a software config stands for its content."""
    config = ctx.documents.get(configs.KIND, value)
    return str(config.body["config"]) if config else value
