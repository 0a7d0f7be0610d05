"""Creates a small stack, signals it as a guest would, and deletes it.

The stack is recorded in the user's state, so that `stoker down` can finish an interrupted probe.
"""

import json
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial

from stoker.cloud import http_transport
from stoker.model.diagnosis import Finding
from stoker.model.errors import StokerError
from stoker.model.progress import Outcome
from stoker.model.stack import Source
from stoker.model.values import Value, reveal
from stoker.operations.doctor.findings import failure, origin
from stoker.operations.down import prepare_down
from stoker.operations.pending import Options
from stoker.operations.up import prepare_up
from stoker.operations.workspace import Workspace

_RUN_SECONDS = 120
_SIGNAL_SECONDS = 20
_HANDLE = {"type": "OS::Heat::WaitConditionHandle"}
_CONDITION = {
    "type": "OS::Heat::WaitCondition",
    "properties": {"handle": {"get_resource": "handle"}, "timeout": _SIGNAL_SECONDS},
}


async def run_probe(workspace: Workspace, *, with_network: bool) -> list[Finding]:
    name = f"stoker-doctor-{secrets.token_hex(4)}"
    resources = {"network": {"type": "OS::Neutron::Net"}} if with_network else {}
    findings = []
    try:
        findings.append(await _step("create", partial(_create, workspace, name, resources)))
        kept = resources if findings[0].status == "ok" else {}
        findings.append(await _step("signal", partial(_signal, workspace, name, kept)))
    finally:
        if workspace.visible(name=name):
            findings.append(await _step("delete", partial(_delete, workspace, name)))
    return findings


async def _step(subject: str, work: Callable[[], Awaitable[str]]) -> Finding:
    started = time.monotonic()
    try:
        done = await work()
    except StokerError as error:
        return failure("probe", subject, error)
    return Finding("probe", subject, "ok", f"{done}, in {time.monotonic() - started:.1f} s")


async def _create(workspace: Workspace, name: str, resources: dict[str, Value]) -> str:
    await _up(workspace, name, resources)
    return f"created the stack {name}" + (" with a network" if resources else "")


async def _signal(workspace: Workspace, name: str, resources: dict[str, Value]) -> str:
    # With this transport the URL takes a PUT with no header, in Swift and at a listener.
    resources = resources | {"handle": _HANDLE | {"properties": {"signal_transport": "CFN_SIGNAL"}}}
    await _up(workspace, name, resources)
    [handle] = workspace.store.instances(workspace.find(name).id, path="handle")
    url = reveal(handle.data["url"])
    await _put(workspace, url)
    await _up(workspace, name, resources | {"condition": _CONDITION})
    return f"a wait condition received a signal through {origin(url)}"


async def _put(workspace: Workspace, url: str) -> None:
    hint = "Give --listen, or --guest-url, an address that both servers and this machine can reach."
    async with AsyncExitStack() as opened:
        transport = (await workspace.connect()).transport
        if workspace.in_sandbox and workspace.guest_urls:  # The listener is outside the sandbox.
            transport = own = http_transport()
            opened.push_async_callback(own.close)
        try:
            status, _, _ = await transport.send(
                "PUT", url, {"content-type": "application/json"}, b"{}"
            )
        except OSError as error:
            raise StokerError(
                f"cannot send a signal to {origin(url)}: {error}", hint=hint
            ) from None
    if status >= 300:
        raise StokerError(f"{origin(url)} refused a signal with HTTP {status}", hint=hint)


async def _delete(workspace: Workspace, name: str) -> str:
    try:
        async with prepare_down(workspace, name, foresee=False) as pending:
            _require_success(await pending.apply(timeout=_RUN_SECONDS))
    except StokerError as error:
        hint = f"The stack remains. Delete it with `stoker down {name}`."
        raise StokerError(error.message, hint=hint) from None
    return f"deleted the stack {name}"


async def _up(workspace: Workspace, name: str, resources: dict[str, Value]) -> None:
    template = json.dumps({"heat_template_version": "2018-08-31", "resources": resources})
    source = Source("probe.yaml", {"probe.yaml": template})
    async with prepare_up(workspace, name, source, Options()) as pending:
        _require_success(await pending.apply(timeout=_RUN_SECONDS))


def _require_success(outcome: Outcome) -> None:
    if outcome.failures:
        raise StokerError(outcome.failures[0].message, hint=outcome.failures[0].hint)
    if not outcome.ok:
        raise StokerError(outcome.reason)
