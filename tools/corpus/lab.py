"""Run a corpus's templates on the lab and in the sandbox, and compare the results.

python -m tools.corpus.lab FOLDER [--count N] [--most-writes N] [--projects N] [--only TEXT...]

No objects are assumed, so a template may refer only to objects that both clouds start with.
"""

import argparse
import asyncio
import os
import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from stoker.cloud import connect, http_transport
from stoker.model.clock import now, run_virtual
from stoker.model.resource import GuestUrls
from stoker.operations.down import prepare_down
from stoker.operations.up import prepare_up
from stoker.operations.workspace import Workspace
from stoker.rehearsal.fake_guests import FakeGuests
from stoker.sandbox import Sandbox
from stoker.stacks import Options, StokerError
from tools.corpus.entries import Entry, entries
from tools.corpus.project import INITIAL_OBJECTS, count_objects, temporary_project

_STACK = "corpus"
_UNREACHABLE_URL = "http://stoker.invalid"
# The lab cannot delete a backup, must fetch no image, and lacks the other services.
_NOT_FOR_THE_LAB = re.compile(r"/backups|/images|/vpn/|/fwaas/|/sfc/|/taas/|l2-gateway")
_SERVICES = {
    *("network", "compute", "block-storage", "load-balancer", "dns", "key-manager"),
    "object-store",
}


@dataclass
class Result:
    failed: dict[str, str] = field(default_factory=dict)
    """The failure messages, by command and resource."""
    refused: list[str] = field(default_factory=list)
    left: Counter[str] = field(default_factory=Counter)
    warnings: set[str] = field(default_factory=set)
    services: set[str] = field(default_factory=set)
    """The services that were written to, directly or by another service."""

    @property
    def is_clean(self) -> bool:
        return not (self.failed or self.refused or self.left)

    def agrees_with(self, other: "Result") -> bool:
        mine, theirs = (
            (bool(e.failed), bool(e.refused), e.left, e.warnings) for e in (self, other)
        )
        return mine == theirs


class Recorder(FakeGuests):
    """A transport and an observer that records refused writes and warnings."""

    def __init__(self, transport) -> None:
        super().__init__()
        self.result = Result()
        self._transport = transport

    async def send(self, method, url, headers, body):
        status, reply_headers, reply = await self._transport.send(method, url, headers, body)
        if method not in ("GET", "HEAD") and status >= 400:
            self.result.refused.append(f"{method} {url}: {status} {reply[:300]!r}")
        return status, reply_headers, reply

    def warning(self, diagnostic) -> None:
        self.result.warnings.add(diagnostic.message)


async def attempt(entry: Entry, account: dict, transport, services: Set[str]) -> Result:
    recorder = Recorder(transport)
    result = recorder.result
    async with await connect(account, transport=recorder) as cloud:
        workspace = Workspace("sqlite://", cloud=cloud)
        workspace.guest_urls = GuestUrls(_UNREACHABLE_URL, _UNREACHABLE_URL)
        guests = asyncio.create_task(recorder.respond(workspace, _STACK))
        try:
            async with prepare_up(workspace, _STACK, entry.source(), Options()) as pending:
                up = await pending.apply(observer=recorder, timeout=600)
            outputs = workspace.store.detail(workspace.find(_STACK).id).outputs
            result.warnings |= {f"{name} fails" for name, e in outputs.items() if "error" in e}
            async with prepare_down(workspace, _STACK, foresee=False) as pending:
                down = await pending.apply(observer=recorder, timeout=600)
            for verb, outcome in (("up", up), ("down", down)):
                result.failed |= {f"{verb} {e.resource}": e.message for e in outcome.failures}
        except StokerError as error:
            result.failed["plan"] = error.message
        finally:
            guests.cancel()
            await workspace.close()
        result.left = await count_objects(cloud, services) - INITIAL_OBJECTS
    return result


async def in_sandbox(entry: Entry, most_writes: int) -> Result | None:
    """Return None if the lab cannot run the template, or it has no writes or too many."""
    sandbox = Sandbox(clock=now)
    result = await attempt(entry, sandbox.credentials(), sandbox, _SERVICES)
    writes = sandbox.requests.writes
    unsupported = any(e.service not in _SERVICES or _NOT_FOR_THE_LAB.search(e.path) for e in writes)
    result.services = {e.service for e in writes}
    result.services |= {"network", "block-storage"} if "compute" in result.services else {"network"}
    return result if 0 < len(writes) <= most_writes and not unsupported else None


def choose(candidates: list[Entry], count: int, most_writes: int) -> list[tuple[Entry, Result]]:
    """Choose templates for variety: prefer the types and repositories seen least so far."""
    seen, chosen = Counter(), []

    def novelty(entry: Entry) -> float:
        types = sum(4 ** -seen[name] for name in entry.facts["types"])
        return types + 2 / (1 + seen[entry.repository])

    while candidates and len(chosen) < count:
        candidates.remove(best := max(candidates, key=novelty))
        if expected := run_virtual(in_sandbox(best, most_writes)):
            chosen.append((best, expected))
            seen.update([best.repository, *best.facts["types"]])
    return chosen


async def on_the_lab(chosen: list[tuple[Entry, Result]], admin: dict, projects: int) -> None:
    waiting, clean, differing = list(chosen), [], []
    transport = http_transport()

    async def work() -> None:
        while waiting:
            async with temporary_project(admin) as account:
                is_fresh = True
                while waiting and is_fresh:
                    entry, expected = waiting.pop(0)
                    actual = await attempt(entry, account, transport, expected.services)
                    is_fresh = not actual.left
                    clean.extend([entry] * actual.is_clean)
                    differing.extend([entry] * (not actual.agrees_with(expected)))
                    _report(entry, expected, actual)

    await asyncio.gather(*(work() for _ in range(min(projects, len(chosen)))))
    await transport.close()
    repositories = len({entry.repository for entry in clean})
    print(f"Of {len(chosen)}, {len(clean)} from {repositories} repositories were clean on the lab.")
    print(f"The lab and the sandbox disagree on {len(differing)}.")


def _report(entry: Entry, expected: Result, actual: Result) -> None:
    if not actual.agrees_with(expected):
        print(f"DIFFERS {entry.path}\n  sandbox: {expected}\n  lab: {actual}", flush=True)
    elif actual.is_clean:
        print(f"clean   {entry.path}", flush=True)
    else:
        print(
            f"same    {entry.path}\n  {actual.failed or actual.refused or actual.left}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=70)
    parser.add_argument("--most-writes", type=int, default=40, help="skip larger templates")
    parser.add_argument("--projects", type=int, default=3, help="how many run at a time")
    parser.add_argument("--only", nargs="*", default=[""], help="parts of paths")
    options = parser.parse_args()
    measured = (entry for entry in entries(options.folder) if entry.is_measured)
    candidates = [entry for entry in measured if any(text in entry.path for text in options.only)]
    home = Path(os.environ.get("LAB_HOME", "~/.cache/stoker-lab")).expanduser()
    admin = yaml.safe_load((home / "clouds.yaml").read_text())["clouds"]["lab-admin"]
    asyncio.run(
        on_the_lab(choose(candidates, options.count, options.most_writes), admin, options.projects)
    )


if __name__ == "__main__":
    main()
