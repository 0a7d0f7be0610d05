"""Says whether a server has a route to a URL, and whether its security groups let it out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from stoker.guests.urls import is_loopback, why_unreachable
from stoker.model.cloud import Cloud
from stoker.model.reach import Answer
from stoker.preview.project import Project
from stoker.preview.reach import Reachability, StackObjects
from stoker.preview.surroundings import Surroundings, Want

_SERVER = "the server"
_OUTSIDE = "the outside"
"""The model takes any host name for an address outside the cloud."""


class Finding(NamedTuple):
    text: str
    blocks: bool


async def network_findings(cloud: Cloud, server_id: str, urls: Sequence[str]) -> list[Finding]:
    surroundings = Surroundings(cloud)
    await surroundings.read([Want("port", "device_id", server_id)])
    hosts = [urlsplit(url).hostname or "" for url in urls]
    await surroundings.read(surroundings.unasked(surroundings.project, hosts))
    stack = StackObjects({_SERVER: ("server", server_id)}, {server_id: _SERVER})
    real = Reachability(surroundings.project, stack)
    unfiltered = Reachability(_without_filters(surroundings.project), stack)
    findings = (finding for url in urls for finding in _findings(cloud, real, unfiltered, url))
    return list(dict.fromkeys(findings))


def _without_filters(project: Project) -> Project:
    """A security group stops a packet before it is routed, and so would hide a missing route."""
    unfiltered = project.copy()
    unfiltered.add_all("port", (p | {"port_security_enabled": False} for p in project.of("port")))
    return unfiltered


def _findings(
    cloud: Cloud, real: Reachability, unfiltered: Reachability, url: str
) -> Iterator[Finding]:
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    host = parts.hostname or ""
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    if reason := why_unreachable(cloud, url):
        yield Finding(f"It was given {target}, {reason}.", blocks=True)
    if is_loopback(host):
        url, target = f"//{_OUTSIDE}:{port}", f"port {port} outside the cloud"
    route, egress = unfiltered.to_url(_SERVER, url), real.egress_to_url(_SERVER, url)
    yield _finding(
        route,
        yes=f"Its subnet has a route out to {target}",
        no=f"Its subnet has no route out to {target}",
        unknown=f"Its subnet may have no route out to {target}",
    )
    yield _finding(
        egress,
        yes=f"Its security groups let it reach {target}",
        no=f"Its security groups do not let it reach {target}",
        unknown=f"Its security groups may not let it reach {target}",
    )
    whole = real.to_url(_SERVER, url)
    if route.reachable and egress.reachable and whole.reachable is False:
        yield Finding(f"It cannot connect to {target}: {whole.reason}.", blocks=True)


def _finding(answer: Answer, *, yes: str, no: str, unknown: str) -> Finding:
    if answer.reachable:
        return Finding(f"{yes}.", blocks=False)
    is_known = answer.reachable is False
    return Finding(f"{no if is_known else unknown}: {answer.reason}.", blocks=is_known)
