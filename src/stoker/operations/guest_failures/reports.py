"""Asks Nova and Neutron about the servers that a failed resource waited for."""

import asyncio
import logging
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from stoker.engine.context import InstanceContext
from stoker.engine.session import Session
from stoker.guests import console_log, keys, servers
from stoker.model.cloud import Cloud
from stoker.model.errors import CloudError, ResourceFailed, TimedOut
from stoker.model.instance import Status
from stoker.model.progress import Failure, ServerReport
from stoker.model.scrub import scrub
from stoker.operations.guest_failures.network import network_findings
from stoker.operations.guest_failures.senders import servers_given
from stoker.resources.heat.awaited import WaitsForGuests
from stoker.resources.nova import api as nova

log = logging.getLogger(__name__)

TIME_LIMIT = 10.0
_MOST_FAILURES = 5
_MOST_SERVERS_READ = 8
_MOST_SERVERS_SHOWN = 3


@dataclass(slots=True)
class _Server:
    """The facts that have been read so far. The time limit may end the reading at any point."""

    id: str
    resource: str
    cloud: Cloud
    urls: Sequence[str]
    name: str = ""
    status: list[str] = field(default_factory=list)
    network: list[str] = field(default_factory=lambda: ["Its network could not be read."])
    is_cut_off: bool = False
    console: str = ""
    console_problem: str = "Nova did not send its console log in time."


async def add_server_reports(session: Session, failures: list[Failure]) -> None:
    """Replaces failures in the list. This raises no error, and ends within `TIME_LIMIT`."""
    try:
        awaited = dict(_awaited_servers(session, failures))
        if not awaited:
            return
        readings = [
            _ignoring_errors(reading)
            for found in awaited.values()
            for server in found[:_MOST_SERVERS_READ]
            for reading in _readings(session, server)
        ]
        with suppress(TimeoutError):
            async with asyncio.timeout(TIME_LIMIT):
                await asyncio.gather(*readings)
        secrets = _secrets(session)
        for index, found in awaited.items():
            failures[index] = replace(failures[index], servers=_reports(found, secrets))
    except Exception as error:
        _log(error)


def _awaited_servers(
    session: Session, failures: list[Failure]
) -> Iterator[tuple[int, list[_Server]]]:
    """Each with the index of its failure."""
    inventory, explained = session.inventory, 0
    for index, failure in enumerate(failures):
        if failure.error not in (TimedOut.__name__, ResourceFailed.__name__):
            continue
        failed = [one for one in inventory.at(failure.resource) if one.status is Status.FAILED]
        ctx = InstanceContext(session, failed[-1]) if failed else None
        if ctx is None or not isinstance(ctx.type, WaitsForGuests):
            continue
        awaited = ctx.type.awaited_guests(ctx)
        ids = [awaited.server_id] if awaited.server_id else servers_given(inventory, awaited.urls)
        found = []
        for id in ids:
            owner = next(iter(inventory.owners_of(id)), None)
            cloud = session.cloud(owner.region) if owner else ctx.cloud
            found.append(_Server(id, owner.path if owner else "", cloud, awaited.urls))
        yield index, found
        if (explained := explained + 1) == _MOST_FAILURES:
            return


def _readings(session: Session, server: _Server) -> list[Awaitable[None]]:
    if servers.is_outside_nova(session.documents, server.id):
        server.network, server.console_problem = [], ""
        return []
    return [_read_status(server), _read_console(server), _read_network(server)]


async def _read_status(server: _Server) -> None:
    found = await server.cloud.get(nova.SERVERS, server.id) or {"status": "DELETED"}
    server.name = found.get("name", "")
    if found["status"] != "ACTIVE":
        server.status = [f"Its status is {found['status']}."]


async def _read_console(server: _Server) -> None:
    try:
        tail = {"length": console_log.LINES_READ}
        reply = await nova.act(server.cloud, server.id, "os-getConsoleOutput", tail)
    except CloudError as error:
        server.console_problem = f"Its console log could not be read: {error.message}."
    else:
        server.console = reply["output"] or ""
        server.console_problem = "" if server.console.strip() else "Its console log is empty."


async def _read_network(server: _Server) -> None:
    findings = await network_findings(server.cloud, server.id, server.urls)
    server.network = [finding.text for finding in findings]
    server.is_cut_off = any(finding.blocks for finding in findings)


async def _ignoring_errors(reading: Awaitable[None]) -> None:
    try:
        await reading
    except Exception as error:
        _log(error)


def _log(error: Exception) -> None:
    """The error's text is left out, as it may quote a console log."""
    log.debug("a failed resource's servers could not be examined: %s", type(error).__name__)


def _secrets(session: Session) -> set[str]:
    guest_keys = session.documents.list(keys.KIND, session.stack.id)
    return session.secrets_in_project() | {key.body["secret"] for key in guest_keys}


def _reports(found: list[_Server], secrets: set[str]) -> tuple[ServerReport, ...]:
    """The servers that show a problem come first."""
    ranked = []
    for server in found[:_MOST_SERVERS_READ]:
        console = console_log.excerpt(server.console, secrets)
        findings = [*server.status, *server.network, *filter(None, [server.console_problem])]
        report = ServerReport(
            scrub(server.id, secrets),
            server.resource,
            scrub(server.name, secrets),
            [scrub(finding, secrets) for finding in findings],
            console,
        )
        problems = (bool(server.status), server.is_cut_off, console_log.shows_an_error(console))
        ranked.append((problems, report))
    ranked.sort(key=lambda pair: pair[0], reverse=True)
    reports = [report for _, report in ranked[:_MOST_SERVERS_SHOWN]]
    if len(found) > len(reports):
        more = f"Only {len(reports)} of the {len(found)} servers that have the URL are shown."
        reports[-1] = replace(reports[-1], findings=[*reports[-1].findings, more])
    return tuple(reports)
