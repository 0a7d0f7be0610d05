"""`--all`: plans, applies, compares or deletes every stack of a project.

A reader's plan is exact only once the stacks that it reads have been applied. So each stack is
planned again, under its lock, just before its run.
"""

import asyncio
import glob
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from graphlib import CycleError, TopologicalSorter

from stoker.engine.guard import destructive_steps
from stoker.model.errors import Refused, StateError, StokerError
from stoker.model.plan import Plan
from stoker.model.stack import Stack
from stoker.operations import actions, up
from stoker.operations.down import prepare_down
from stoker.operations.pending import Options, Pending
from stoker.operations.project.inputs import Overrides
from stoker.operations.project.ordering import run_in_order
from stoker.operations.project.results import ProjectObserver, StackResult
from stoker.operations.project.values import read_source
from stoker.operations.project.workspaces import ProjectWorkspaces
from stoker.operations.run import target_of


@dataclass(frozen=True, slots=True)
class RunSettings:
    approved: Sequence[StackResult] | None
    """The plans that a person has accepted. None accepts any plan that loses no data."""
    timeout: float | None
    observer: ProjectObserver
    stop: asyncio.Event | None
    allow_data_loss: bool = False
    allow_data_loss_of: Sequence[str] = ()


async def plan_all(workspaces: ProjectWorkspaces, options: Options) -> list[StackResult]:
    plans: dict[str, Plan] = {}

    async def plan(result: StackResult) -> None:
        name = result.stack
        source = await read_source(workspaces, name, Overrides(), plans)
        result.plan = plans[name] = await up.plan(workspaces.of(name), name, source, options)

    await _sign_in(workspaces)
    return await _run(workspaces, _needs(workspaces), plan)


async def up_all(
    workspaces: ProjectWorkspaces, options: Options, settings: RunSettings
) -> list[StackResult]:
    async def apply(result: StackResult) -> None:
        name = result.stack
        read = partial(read_source, workspaces, name, Overrides())
        source = await read()
        again = read if source.links else None
        async with up.prepare_up(workspaces.of(name), name, source, options, again) as pending:
            await _apply(pending, result, settings)

    await _sign_in(workspaces)
    return await _run(workspaces, _needs(workspaces), apply, settings)


async def drift_all(workspaces: ProjectWorkspaces) -> list[StackResult]:
    stored = await _sign_in(workspaces)

    async def compare(result: StackResult) -> None:
        result.absent = result.stack not in stored
        if not result.absent:
            result.drift = await actions.drift(workspaces.of(result.stack), result.stack)

    return await _run(workspaces, dict.fromkeys(workspaces.project.stacks, ()), compare)


async def down_all(
    workspaces: ProjectWorkspaces, settings: RunSettings | None
) -> list[StackResult]:
    """With no settings, only plan."""
    stored = await _sign_in(workspaces)
    readers = _readers(workspaces, stored)

    async def delete(result: StackResult) -> None:
        name = result.stack
        result.absent = name not in stored
        if result.absent:
            return
        # In a plan, the stacks that go first are still there, and would look like blockers.
        earlier = [] if settings else [stack.id for stack in stored.values()]
        foresee = settings is None and not stored.keys() & readers[name]
        async with prepare_down(
            workspaces.of(name), name, foresee=foresee, deleted_with=earlier
        ) as pending:
            result.plan = pending.plan
            if settings:
                await _apply(pending, result, settings)

    return await _run(workspaces, readers, delete, settings)


async def _sign_in(workspaces: ProjectWorkspaces) -> dict[str, Stack]:
    """Refuse a wrong cloud before any stack is changed. Returns the stacks that exist."""
    for entry in workspaces.project.stacks.values():
        workspaces.refuse_other_cloud(entry)
    stored = {}
    for name in workspaces.project.stacks:
        try:
            cloud = await workspaces.of(name).connect()
        except (Refused, StateError):
            raise
        except StokerError:
            continue  # The stack's own result reports it.
        for stack in workspaces.base.stacks_named(cloud, name):
            if not stack.deleted_at:
                stored[name] = stack
    return stored


async def _run(
    workspaces: ProjectWorkspaces,
    needs: Mapping[str, Sequence[str]],
    work: Callable[[StackResult], Awaitable[None]],
    settings: RunSettings | None = None,
) -> list[StackResult]:
    shown = {result.stack: result for result in (settings and settings.approved) or ()}

    async def run(result: StackResult) -> None:
        result.target = target_of(await workspaces.of(result.stack).connect())
        if (earlier := shown.get(result.stack)) and not earlier.ok:
            result.error, result.skipped = earlier.error, earlier.skipped
        else:
            await work(result)

    return await run_in_order(needs, run, settings.stop if settings else None)


async def _apply(pending: Pending, result: StackResult, settings: RunSettings) -> None:
    plan = result.plan = pending.plan
    given = settings.allow_data_loss_of
    accepted = [given] if isinstance(given, str) else list(given)
    if settings.approved is not None:
        shown = next((each.plan for each in settings.approved if each.stack == plan.stack), None)
        _refuse_unshown_harm(plan, shown or Plan(plan.stack, plan.new))
        accepted += [glob.escape(change.resource) for change in plan.changes if change.loses_data]
        if shown and set(plan.absent_inputs) <= set(shown.absent_inputs):
            pending.reset_inputs()
    result.outcome = await pending.apply(
        allow_data_loss=settings.allow_data_loss,
        allow_data_loss_of=accepted,
        timeout=settings.timeout,
        observer=settings.observer.starting(plan, pending.target),
        stop=settings.stop,
    )


def _refuse_unshown_harm(plan: Plan, shown: Plan) -> None:
    if paths := sorted({path for path, _ in _harms(plan) - _harms(shown)}):
        raise Refused(
            f"The plan would now do harm to {', '.join(paths)} that was not shown, "
            "so the stack was not changed.",
            hint="Run the same command again, to see the new plan.",
        )


def _harms(plan: Plan) -> set[tuple[str, str]]:
    """An exposure's text is left out, because it may hold a value that was unknown."""
    harms = {(change.resource, harm) for change in plan.changes for harm in change.harms}
    exposed = {(change.resource, "exposure") for change in plan.changes if change.exposure}
    return destructive_steps(plan.changes) | harms | exposed


def _needs(workspaces: ProjectWorkspaces) -> dict[str, list[str]]:
    return {name: workspaces.project.needs(name) for name in workspaces.project.stacks}


def _readers(workspaces: ProjectWorkspaces, stored: Mapping[str, Stack]) -> dict[str, list[str]]:
    """The order of deletion. The state may have links that the project file has dropped since."""
    needs, names = _needs(workspaces), {stack.id: name for name, stack in stored.items()}
    listed = {name: [other for other in needs if name in needs[other]] for name in reversed(needs)}
    recorded: dict[str, list[str]] = {name: [] for name in listed}
    for name, stack in stored.items():
        readers = workspaces.base.store.readers(stack.id)
        recorded[name] = [names[reader.id] for reader in readers if reader.id in names]
    both = {name: list(dict.fromkeys([*listed[name], *recorded[name]])) for name in listed}
    for order in (both, recorded):
        with suppress(CycleError):
            return {name: order[name] for name in TopologicalSorter(order).static_order()}
    return listed
