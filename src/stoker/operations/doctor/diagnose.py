"""Runs the checks in order. Only the probe writes anything."""

import time

from stoker.cloud import Connection
from stoker.guests import urls
from stoker.model.diagnosis import Diagnosis, Finding
from stoker.model.errors import StokerError
from stoker.operations.doctor.findings import failure, origin
from stoker.operations.doctor.probe import run_probe
from stoker.operations.doctor.services import check_extensions, check_services, is_usable
from stoker.operations.doctor.state import check_state
from stoker.operations.workspace import Workspace

_LISTEN = "Give `up` --listen with an address that servers can reach, or use `stoker serve`."


async def diagnose(workspace: Workspace, *, probe: bool) -> Diagnosis:
    state = check_state(workspace)
    started = time.monotonic()
    try:
        cloud = await workspace.connect()
    except StokerError as error:
        return Diagnosis([failure("sign-in", "identity", error), *state])
    findings = [_signed_in(cloud, time.monotonic() - started)]
    services = await check_services(cloud, workspace.catalogue, workspace.ready_timeout)
    findings += services
    has_neutron = is_usable(services, "network")
    if has_neutron:
        findings += await check_extensions(cloud, workspace.catalogue)
    guests = await _check_guests(workspace, cloud, is_usable(services, urls.SWIFT))
    findings += [guests, *state]
    if probe and all(finding.status != "error" for finding in state):
        findings += await run_probe(workspace, with_network=has_neutron)
    return Diagnosis(findings)


def _signed_in(cloud: Connection, seconds: float) -> Finding:
    roles = sorted(cloud.roles)
    message = (
        f"project {cloud.project_name} in region {cloud.region}, "
        f"with the roles {', '.join(roles)}, in {seconds:.1f} s"
    )
    details = {"project": cloud.project_name, "region": cloud.region, "roles": roles}
    return Finding("sign-in", cloud.name, "ok", message, details=details)


async def _check_guests(workspace: Workspace, cloud: Connection, swift_answers: bool) -> Finding:
    listener = workspace.guest_urls and workspace.guest_urls.cfn
    if not listener:
        try:
            is_down = cloud.endpoint(urls.SWIFT) and not swift_answers
            reason = (
                "the object store cannot be used" if is_down else await urls.why_no_swift(cloud)
            )
        except StokerError as error:
            return failure("guests", "none", error, "warning")
        if reason:
            message = f"{reason}, so wait conditions and deployments need a listener"
            return Finding("guests", "none", "warning", message, _LISTEN)
    transport = "listener" if listener else "swift"
    url = listener or cloud.endpoint(urls.SWIFT, "public") or ""
    message = f"guests get {'URLs' if listener else 'temporary URLs'} at {origin(url)}"
    details = {"url": origin(url)}
    if reason := urls.why_unreachable(cloud, url):
        return Finding("guests", transport, "warning", f"{message}, {reason}", _LISTEN, details)
    return Finding("guests", transport, "ok", message, details=details)
