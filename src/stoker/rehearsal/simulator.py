"""Runs one stack's updates in turn, in a temporary sandbox with simulated guests."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import replace
from typing import Self

from stoker.engine.inventory import Inventory
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.model.clock import now
from stoker.model.diagnostics import Diagnostic
from stoker.model.progress import Outcome
from stoker.model.rehearsal import Assumption, RehearsedRun
from stoker.model.scrub import scrub
from stoker.model.stack import Source
from stoker.operations.down import prepare_down
from stoker.operations.offline import STACK
from stoker.operations.pending import Options
from stoker.operations.up import (
    PendingUp,
    find_or_new_stack,
    plan_up,
    prepare_rollback,
    prepare_up,
)
from stoker.rehearsal.assumptions import AssumingCatalogue
from stoker.rehearsal.environment import RehearsalEnvironment
from stoker.rehearsal.fake_guests import FakeGuests
from stoker.rehearsal.template_scan import TemplateScan
from stoker.resources.lookup import is_uuid
from stoker.sandbox import Sandbox

_ALL_INPUTS_GIVEN = Options(reset_inputs=True)
_BY_NETWORK_NAME = ("networks", "addresses")
_ON_A_NETWORK = ("server", "port", "subnet")
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_REQUEST = re.compile(r", req-[0-9a-f-]{36}")


class Simulator:
    """Use it in `async with`, inside `run_virtual`. `workspace` has its state and its sandbox.

    Every loss of data is accepted, every guest succeeds and every hook is cleared. A plan that is
    refused raises `TemplateError` or another `StokerError`. A run that fails is returned.
    """

    def __init__(self, workspace: RehearsalEnvironment, stack: str) -> None:
        self.workspace = workspace
        self.stack = stack
        self.inventory = Inventory((), workspace.catalogue)
        """The stack's instances after the last update or rollback."""
        self._secrets: set[str] = set()
        self._names: dict[str, str] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.workspace.close()

    async def session(self) -> Session:
        """The stack as the state has it now."""
        cloud = await self.workspace.connect()
        return self.workspace.session(find_or_new_stack(self.workspace, cloud, self.stack), cloud)

    async def prepare(self, source: Source) -> tuple[Session, PreparedPlan]:
        """Plans an update, and applies nothing."""
        await self._prepare_for(source)
        session = await self.session()
        session.skips_unchanged = False
        return session, await plan_up(self.workspace, session, source, _ALL_INPUTS_GIVEN)

    async def up(self, source: Source, options: Options = _ALL_INPUTS_GIVEN) -> RehearsedRun:
        await self._prepare_for(source)
        return await self._apply(prepare_up(self.workspace, self.stack, source, options))

    async def rollback(self) -> RehearsedRun:
        """Undoes a failed update."""
        return await self._apply(prepare_rollback(self.workspace, self.stack))

    async def down(self) -> RehearsedRun:
        async with prepare_down(self.workspace, self.stack, foresee=False) as pending:
            with self._guests() as guests:
                outcome = await pending.apply(observer=guests)
        return RehearsedRun(pending.plan, self._readable_outcome(outcome), guests.warnings)

    def readable(self, text: str) -> str:
        """Replaces the sandbox's IDs, which mean nothing to the user, with the template's names."""
        named = _ID.sub(lambda id: self._label(id[0]), text)
        return scrub(_REQUEST.sub("", named), self._secrets)

    def _label(self, id: str) -> str:
        return f"<{self._names[id]}>" if id in self._names else id

    async def _prepare_for(self, source: Source) -> None:
        """Called before a template is planned."""

    def _judge(self, warning: Diagnostic) -> Diagnostic:
        """A run's warning, as the rehearsal reports it."""
        return warning

    async def _apply(self, preparing: AbstractAsyncContextManager[PendingUp]) -> RehearsedRun:
        async with preparing as pending:
            session = pending.session
            self._note_paths(session.inventory)
            with self._guests() as guests:
                outcome = await pending.apply(allow_data_loss=True, observer=guests)
        self._secrets |= session.secrets
        self.inventory = session.inventory
        self._note_paths(session.inventory)
        warnings = [self._judge(warning) for warning in pending.plan.diagnostics + guests.warnings]
        return RehearsedRun(pending.plan, self._readable_outcome(outcome), warnings)

    @contextmanager
    def _guests(self) -> Iterator[FakeGuests]:
        guests = FakeGuests()
        responding = asyncio.create_task(guests.respond(self.workspace, self.stack))
        try:
            yield guests
        finally:
            responding.cancel()

    def _note_paths(self, inventory: Inventory) -> None:
        self._names |= {
            instance.physical_id: instance.path for instance in inventory if instance.physical_id
        }

    def _readable_outcome(self, outcome: Outcome) -> Outcome:
        failures = [
            replace(failure, message=self.readable(failure.message)) for failure in outcome.failures
        ]
        return replace(outcome, failures=failures)


class AssumingSimulator(Simulator):
    """Starts in an empty project, and creates each outside object that a template names."""

    def __init__(self, *, member: bool = False, stack: str = STACK) -> None:
        workspace = RehearsalEnvironment(Sandbox(clock=now, seed=STACK, admin=not member))
        self._catalogue = workspace.catalogue = AssumingCatalogue(workspace, self._is_external)
        super().__init__(workspace, stack)
        self._scans: list[TemplateScan] = []

    @property
    def assumed(self) -> list[Assumption]:
        return [
            replace(assumption, name=scrub(assumption.name, self._secrets))
            for assumption in sorted(self._catalogue.assumed)
        ]

    async def use_scan(self, scan: TemplateScan) -> None:
        """Prepares for the scan's template. `prepare` and `up` scan any other template."""
        if not self._scans:
            self.workspace.relax_sandbox(scan.own)
        self._scans.append(scan)
        self._secrets |= scan.secrets
        for prerequisite in scan.prerequisites():
            if prerequisite.kind in self.workspace.sandbox.assumable_kinds():
                self._catalogue.assume(prerequisite)
        await self.workspace.reconnect()  # The catalog may have a new region.

    async def _prepare_for(self, source: Source) -> None:
        if not self._scans or self._scans[-1].source != source:
            await self.use_scan(await TemplateScan.of(source))

    def _is_external(self, assumption: Assumption) -> bool:
        return self._scans[-1].is_external(assumption)

    def _label(self, id: str) -> str:
        names = (assumed.name for assumed, its in self._catalogue.assumed.items() if its == id)
        return f"<{name}>" if (name := next(names, None)) else super()._label(id)

    def _judge(self, warning: Diagnostic) -> Diagnostic:
        is_error = warning.dead_end and not self._may_differ(warning.dead_end)
        return replace(warning, severity="error") if is_error else warning

    def _may_differ(self, attribute: str) -> bool:
        """Whether the attribute may have keys in the user's cloud that the sandbox cannot know."""
        return attribute in _BY_NETWORK_NAME and any(
            assumption.kind in _ON_A_NETWORK
            or (assumption.kind == "network" and is_uuid(assumption.name))
            for assumption in self._catalogue.assumed
        )
