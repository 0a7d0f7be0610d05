"""`Stacks`: the entry point of the Python API."""

import builtins
import copy
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any, Self

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import NotFound, Refused, StokerError
from stoker.model.instance import Action
from stoker.model.masking import mark_outputs, mask_events
from stoker.model.plan import Drift, Plan
from stoker.model.progress import Observer, Outcome
from stoker.model.stack import Event, Source
from stoker.model.sweep import Selection, Sweep
from stoker.model.values import Value
from stoker.operations import runner_messages, stack_info
from stoker.operations.lock_wait import LockWait
from stoker.operations.pending import (
    DEFAULT_TIMEOUT,
    Options,
    Pending,
    PendingImport,
    PendingSweep,
    Target,
)
from stoker.operations.protection import set_protection
from stoker.operations.runner_messages import runner_of
from stoker.operations.stack_info import Host, OutputInfo, ResourceDetail, ResourceInfo, StackInfo
from stoker.operations.workspace import Workspace
from stoker.stacks.state import State

if TYPE_CHECKING:
    import asyncio
    from pathlib import Path

    from stoker.model.diagnosis import Diagnosis
    from stoker.model.imports import Import, ImportSelection
    from stoker.model.reach import Answer
    from stoker.model.rehearsal import ChangeRehearsal, Rehearsal
    from stoker.model.template_test import TemplateTestResult
    from stoker.operations.history.info import RevisionDiff, RevisionInfo
    from stoker.operations.history.reading import History
    from stoker.operations.type_reference import TypeInfo
    from stoker.project.definition import Project
    from stoker.report_data import ReportBuilder
    from stoker.sandbox import Sandbox
    from stoker.stacks.project import ProjectStacks

_EVERY_LEVEL = 1000
_DEFAULTS = Options()


class Stacks:
    """The stacks in one state database. Methods that are not async need no cloud.

    `state` is a SQLAlchemy URL; by default, STOKER_STATE or a file in the user's data directory.
    `cloud` is a name in clouds.yaml, or such an entry; by default, the OS_* variables apply.
    `sandbox` replaces the cloud. `guest_url` is the URL at which servers reach a `stoker serve`
    that uses the same state. Every expected failure is a `StokerError`.
    """

    def __init__(
        self,
        state: str | None = None,
        *,
        cloud: str | Mapping[str, Any] | None = None,
        sandbox: "bool | Sandbox" = False,
        region: str | None = None,
        ready_timeout: float = 120,
        guest_url: str | None = None,
    ) -> None:
        self._workspace = Workspace(
            state, cloud=cloud, sandbox=sandbox, region=region, ready_timeout=ready_timeout
        )
        if guest_url:
            self.set_guest_url(guest_url)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close the state database and the connection to the cloud."""
        await self._workspace.close()

    def set_guest_url(self, url: str, *, temporary: bool = False) -> None:
        """Change `guest_url`. `temporary` means that its listener stops when this process ends."""
        from stoker.model.resource import GuestUrls

        self._workspace.guest_urls = GuestUrls(url, url, temporary)

    def set_lock_timeout(
        self, seconds: float, on_wait: Callable[[str], None] = lambda message: None
    ) -> None:
        """Wait this long for another runner, before `StackBusy`. `on_wait` is told of each wait."""
        self._workspace.lock_wait = LockWait(seconds, on_wait)

    @property
    def state(self) -> State:
        """Moving, adopting and forgetting resources, backups, the key and purging."""
        return State(self._workspace)

    @property
    def reports(self) -> "ReportBuilder":
        """Stacks, plans and templates as plain data, which `graph` and `report` draw."""
        from stoker.report_data import ReportBuilder

        return ReportBuilder(self._workspace)

    def project(self, file: "str | Path | Project | None" = None) -> "ProjectStacks[Self]":
        """The stacks of a project file: by default, the stoker.yaml here or in a folder above."""
        from stoker.stacks.project import ProjectStacks

        return ProjectStacks(self._workspace, file, self._with_workspace)

    def _with_workspace(self, workspace: Workspace) -> Self:
        stacks = copy.copy(self)
        stacks._workspace = workspace
        return stacks

    # Templates.

    def gather(
        self,
        template: str | None,
        environments: Sequence[str] = (),
        parameters: Mapping[str, Value] | None = None,
        *,
        existing: str | None = None,
    ) -> Source:
        """Read a template and all that it refers to, by path or URL.

        `existing` names a stack whose template, environments and parameters fill in the rest.
        """
        from stoker.operations import sources

        if existing is not None:
            earlier = self.source(existing)
            return sources.gather_onto(earlier, template, environments, parameters or {})
        if template is None:
            raise Refused("No template was given.", hint="Give one with -t.")
        from stoker.template import gather

        return gather(template, environments, parameters or {})

    def check(self, source: Source) -> builtins.list[Diagnostic]:
        """Every error and warning that can be found with no cloud and no state."""
        from stoker.template import check

        return check(source, self._workspace.catalogue)

    def rehearse(
        self,
        source: Source,
        *,
        member: bool = False,
        faults: int = 0,
        assume: Sequence[str] = (),
        pictured: bool = False,
    ) -> "Rehearsal":
        """Run up and down in a temporary sandbox, then under each of `faults` fault schedules.

        `assume` lists names that exist in the real cloud, although they look misspelled. This runs
        an event loop of its own, so async code calls it through `asyncio.to_thread`.
        """
        from stoker.rehearsal import rehearse

        return rehearse(source, member=member, faults=faults, existing=assume, with_report=pictured)

    def rehearse_between(
        self, earlier: Source, source: Source, *, member: bool = False, assume: Sequence[str] = ()
    ) -> "ChangeRehearsal":
        """As `rehearse`, for the update of a stack from `earlier` to `source`, and the way back."""
        from stoker.model.clock import run_virtual
        from stoker.rehearsal.change import between_templates

        return run_virtual(between_templates(earlier, source, member=member, existing=assume))

    async def rehearse_live(
        self, name: str, source: Source, options: Options = _DEFAULTS
    ) -> "ChangeRehearsal":
        """Run `up`, and then the way back, on a copy of the project. It writes nothing."""
        from stoker.rehearsal.live import rehearse_live

        return await rehearse_live(self._workspace, name, source, options)

    def test(self, paths: Sequence[str] = (".",)) -> "Iterator[TemplateTestResult]":
        """Run the `*.test.yaml` files at or below these paths, and yield each file's result.

        Like `rehearse`, this runs an event loop of its own.
        """
        from stoker.rehearsal.template_tests import run_tests

        return run_tests(paths)

    def types(self) -> "builtins.list[TypeInfo]":
        """Every resource type that this installation knows, by name."""
        from stoker.operations.type_reference.type_info import describe

        catalogue = self._workspace.catalogue
        return [describe(catalogue, name) for name in catalogue.names()]

    def describe_type(self, name: str) -> "TypeInfo":
        """The properties, attributes and support of one resource type."""
        from stoker.operations.type_reference.type_info import describe

        return describe(self._workspace.catalogue, name)

    def template_schema(self) -> dict[str, Value]:
        """A JSON Schema of HOT templates, for editors."""
        from stoker.operations.type_reference.json_schema import template_schema

        return template_schema(self._workspace.catalogue)

    def project_schema(self) -> dict[str, Value]:
        """A JSON Schema of the project file, for editors."""
        from stoker.project.json_schema import project_schema

        return project_schema()

    # Changing a stack.

    async def target(self) -> Target:
        """Sign in, and return the cloud, project and region that operations would change."""
        from stoker.operations.run import target_of

        return target_of(await self._workspace.connect())

    async def diagnose(self, *, probe: bool = False) -> "Diagnosis":
        """Check the cloud and the state. `probe` also creates, signals and deletes a stack."""
        from stoker.operations.doctor import diagnose

        return await diagnose(self._workspace, probe=probe)

    async def plan(self, name: str, source: Source, options: Options = _DEFAULTS) -> Plan:
        """The changes that `up` would make. Writes nothing, and may raise `TemplateError`."""
        from stoker.operations import up

        return await up.plan(self._workspace, name, source, options)

    def prepare_up(
        self,
        name: str,
        source: Source,
        options: Options = _DEFAULTS,
        *,
        read_again: Callable[[], Awaitable[Source]] | None = None,
    ) -> AbstractAsyncContextManager[Pending]:
        """Lock the stack and plan, so that the caller can review the plan before applying it.

        With a lock timeout, `read_again` gives the source once the stack is locked. Pass it if the
        source came from the state, which the other runner may have changed.
        """
        from stoker.operations import up

        return up.prepare_up(self._workspace, name, source, options, read_again)

    async def save_plan(
        self, name: str, source: Source, options: Options = _DEFAULTS
    ) -> tuple[Plan, str]:
        """As `plan`, and also encrypted text for `prepare_saved`."""
        from stoker.operations import saved_plans

        return await saved_plans.save(self._workspace, name, source, options)

    def prepare_saved(
        self, name: str, saved: str | bytes, *, rollback: bool = False
    ) -> AbstractAsyncContextManager[Pending]:
        """As `prepare_up`. Refused if the stack has changed, or would change in any other way."""
        from stoker.operations import saved_plans

        return saved_plans.prepare(self._workspace, name, saved, rollback=rollback)

    def read_saved(self, saved: str | bytes) -> tuple[Plan, Target]:
        """The plan that `save_plan` saved, and where it applies."""
        from stoker.operations import saved_plans

        return saved_plans.read(self._workspace, saved_plans.unpack(self._workspace, saved))

    def read_all_saved(self, saved: str | bytes) -> Sequence[tuple[Plan, Target]] | None:
        """The plans that `project().save_all` saved, or None if this is any other text."""
        from stoker.operations import saved_plans

        return saved_plans.read_all(self._workspace, saved)

    def prepare_rollback(
        self, name: str, *, to: int | None = None
    ) -> AbstractAsyncContextManager[Pending]:
        """As `prepare_up`, with revision `to`, or the last inputs that were applied in full."""
        from stoker.operations import return_to_revision, up

        if to is not None:
            return return_to_revision.prepare(self._workspace, name, to)
        return up.prepare_rollback(self._workspace, name)

    def prepare_down(
        self,
        name: str,
        *,
        retain: Sequence[str] = (),
        remove_blockers: Sequence[str] = (),
        foresee: bool = True,
    ) -> AbstractAsyncContextManager[Pending]:
        """Lock the stack and plan its deletion.

        `retain` names resources to leave in the cloud, and `remove_blockers` lists the IDs of
        blockers to delete first. With `foresee`, the cloud is asked for the plan's `blockers`,
        which costs one or two requests for each resource.
        """
        from stoker.operations.down import prepare_down

        return prepare_down(self._workspace, name, retain, remove_blockers, foresee=foresee)

    def prepare_sweep(self, selection: Selection) -> AbstractAsyncContextManager[PendingSweep]:
        """Plan a sweep, so that the caller can review the selected objects first."""
        from stoker.operations import sweep

        return sweep.prepare_sweep(self._workspace, selection)

    async def up(
        self,
        name: str,
        source: Source,
        options: Options = _DEFAULTS,
        *,
        allow_data_loss: bool = False,
        allow_data_loss_of: Sequence[str] = (),
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: "asyncio.Event | None" = None,
    ) -> Outcome:
        """Create, update or continue a stack."""
        async with self.prepare_up(name, source, options) as pending:
            return await pending.apply(
                allow_data_loss=allow_data_loss,
                allow_data_loss_of=allow_data_loss_of,
                timeout=timeout,
                observer=observer,
                stop=stop,
            )

    async def down(
        self,
        name: str,
        *,
        retain: Sequence[str] = (),
        remove_blockers: Sequence[str] = (),
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: "asyncio.Event | None" = None,
    ) -> Outcome:
        """Delete a stack and its data. See `prepare_down` for the arguments."""
        async with self.prepare_down(
            name, retain=retain, remove_blockers=remove_blockers, foresee=False
        ) as pending:
            return await pending.apply(timeout=timeout, observer=observer, stop=stop)

    async def sweep(
        self,
        selection: Selection,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        observer: Observer | None = None,
        stop: "asyncio.Event | None" = None,
    ) -> Sweep:
        """Delete objects that belong to no stack."""
        async with self.prepare_sweep(selection) as pending:
            return await pending.apply(
                allow_new_data_loss=True, timeout=timeout, observer=observer, stop=stop
            )

    def prepare_import(
        self, name: str, selection: "ImportSelection", directory: str
    ) -> AbstractAsyncContextManager[PendingImport]:
        """Prepare `import_from_cloud`, so that the caller can review the resources first."""
        from stoker.operations.from_cloud import prepare_import

        return prepare_import(self._workspace, name, selection, directory)

    async def import_from_cloud(
        self, name: str, selection: "ImportSelection", directory: str, *, dry_run: bool = False
    ) -> "Import":
        """Write a template of existing objects, and record them as a new stack.

        Nothing changes in the cloud. A dry run writes the files, and stores no stack.
        """
        async with self.prepare_import(name, selection, directory) as pending:
            return await pending.apply(dry_run=dry_run)

    async def import_from_heat(
        self,
        name: str,
        *,
        template: str | None = None,
        environments: Sequence[str] = (),
        parameters: Mapping[str, Value] | None = None,
    ) -> builtins.list[Diagnostic]:
        """Record a live Heat stack as Stoker's, changing nothing in the cloud or in Heat.

        Given files replace Heat's copies. Returns warnings with the user's remaining steps.
        """
        from stoker.operations.from_heat import import_stack

        return await import_stack(self._workspace, name, template, environments, parameters or {})

    async def drift(self, name: str) -> builtins.list[Drift]:
        """Compare each resource with its cloud object, and return those that differ."""
        from stoker.operations import actions

        return await actions.drift(self._workspace, name)

    async def reach(
        self, name: str, source: str, target: str, port: int | None = None, *, protocol: str = "tcp"
    ) -> "Answer":
        """Whether one end can connect to another. Each is a path, an address or `internet`."""
        from stoker.operations.reach import reach

        return await reach(self._workspace, name, source, target, protocol, port)

    # Controlling a run, from any process.

    def cancel(self, name: str, *, rollback: bool = False) -> None:
        """Ask the runner to stop. This returns at once."""
        runner_messages.cancel(self._workspace, name, rollback=rollback)

    def clear_hook(self, name: str, resource: str, hook: str | None = None) -> None:
        """Let a resource that is paused at a hook continue. With no `hook`, clear any hook."""
        runner_messages.clear_hook(self._workspace, name, resource, hook)

    def protect(self, name: str, resource: str | None = None) -> None:
        """Refuse any plan that would replace, rebuild or delete the resource, or any resource."""
        set_protection(self._workspace, name, resource or "", protected=True)

    def unprotect(self, name: str, resource: str | None = None) -> None:
        """Lift a resource's protection or, with no resource, every protection in the stack."""
        set_protection(self._workspace, name, resource or "", protected=False)

    # Reading. A stack is given by its name or its ID.

    def list(self, *, deleted: bool = False) -> builtins.list[StackInfo]:
        """The stacks in the state. `deleted` includes deleted stacks."""
        stacks = self._workspace.visible(deleted=deleted)
        return [stack_info.stack_info(stack, runner_of(self._workspace, stack)) for stack in stacks]

    def show(self, name: str) -> StackInfo:
        """One stack, with its parameters and protections."""
        stack = self._workspace.find(name)
        return stack_info.stack_info(
            stack, runner_of(self._workspace, stack), self._workspace.store.detail(stack.id)
        )

    def runner(self, name: str) -> str | None:
        """The process that is running the stack now, if any."""
        return runner_of(self._workspace, self._workspace.find(name))

    def source(self, name: str) -> Source:
        """The template, files and parameters that the stack was last given, in clear."""
        source = self._workspace.store.detail(self._workspace.find(name).id).source
        if source is None:
            raise NotFound(f"Stack {name} has no template yet.", hint="Give it one with `up -t`.")
        return source

    def resources(self, name: str, *, nested: bool = False) -> builtins.list[ResourceInfo]:
        """The stack's resources. `nested` includes the resources of nested stacks."""
        stack, store = self._workspace.find(name), self._workspace.store
        instances = store.instances(stack.id, scope=None if nested else "")
        tree = stack_info.ResourceTree(instances, deleting=stack.action is Action.DELETE)
        return [
            *tree.walk("", store.detail(stack.id).resource_types, _EVERY_LEVEL if nested else 0)
        ]

    async def resource(self, name: str, resource: str) -> ResourceDetail:
        """One resource, with its properties and its current attributes."""
        from stoker.operations import resource_detail

        return await resource_detail.describe(self._workspace, name, resource)

    async def hosts(self, name: str) -> builtins.list[Host]:
        """The stack's servers, with their current addresses."""
        from stoker.operations import ansible_inventory

        return await ansible_inventory.hosts(self._workspace, name)

    def output_details(self, name: str) -> builtins.list[OutputInfo]:
        """Each output, with its description and any error."""
        stack = self._workspace.find(name)
        detail = self._workspace.store.detail(stack.id)
        return stack_info.output_infos(mark_outputs(detail.outputs, detail.parameters))

    def outputs(self, name: str) -> dict[str, Value]:
        """The output values, in clear. Raises if an output has failed: see `output_details`."""
        outputs = self.output_details(name)
        for output in outputs:
            if output.error:
                raise StokerError(f"The output {output.name} failed: {output.error}")
        return {output.name: output.value for output in outputs}

    def history(self, name: str) -> "builtins.list[RevisionInfo]":
        """The stack's revisions, oldest first. The stack may be deleted."""
        return self._history(name).infos()

    def revision_plan(self, name: str, number: int) -> Plan | None:
        """The plan that a revision applied. None if the change had no plan."""
        return self._history(name).plan(number)

    def diff(self, name: str, before: int, after: int) -> "RevisionDiff":
        """How the inputs of two revisions differ, with secrets masked."""
        from stoker.operations.history.comparing import compare

        return compare(self._history(name), before, after, self._workspace.catalogue)

    def _history(self, name: str) -> "History":
        from stoker.operations.history.reading import History

        return History.of(self._workspace.store, self._workspace.find(name, deleted=True))

    def events(
        self, name: str, *, after: int = 0, resource: str | None = None
    ) -> builtins.list[Event]:
        """The events whose `sequence` is above `after`, oldest first. The stack may be deleted."""
        stack = self._workspace.find(name, deleted=True)
        store = self._workspace.store
        events = store.events(stack.id, after=after, path=resource)
        return events and mask_events(events, store.detail(stack.id).parameters)
