"""`--all`: plans, applies, compares or deletes every stack of a project.

A reader's plan is exact only once the stacks that it reads have been applied. So each stack is
planned again, under its lock, just before its run.
"""

import asyncio
import glob
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter

from stoker.model.errors import Refused, StateError, StokerError
from stoker.model.plan import Plan
from stoker.model.stack import Source, Stack
from stoker.operations import actions, saved_plans, up
from stoker.operations.down import prepare_down
from stoker.operations.pending import Options, Pending
from stoker.operations.project.inputs import Overrides
from stoker.operations.project.ordering import run_in_order
from stoker.operations.project.results import ProjectObserver, StackResult
from stoker.operations.project.values import read_source
from stoker.operations.project.workspaces import ProjectWorkspaces
from stoker.operations.run import target_of
from stoker.operations.saved_plans import SavedPlan
from stoker.operations.unshown import unshown_harm


@dataclass(frozen=True, slots=True)
class RunSettings:
    approved: Sequence[StackResult] | None
    """The plans that a person has accepted. None accepts any plan that loses no data."""
    timeout: float | None
    observer: ProjectObserver
    stop: asyncio.Event | None
    allow_data_loss: bool = False
    allow_data_loss_of: Sequence[str] = ()


async def plan_all(
    workspaces: ProjectWorkspaces, options: Options
) -> tuple[list[StackResult], list[SavedPlan]]:
    """Also returns each plan in the form in which it can be saved."""
    plans: dict[str, Plan] = {}
    saved: dict[str, SavedPlan] = {}

    async def plan(result: StackResult) -> None:
        name = result.stack
        source = await read_source(workspaces, name, Overrides(), plans)
        source = _with_planned_ids(source, saved)
        plans[name], saved[name] = await saved_plans.make(
            workspaces.of(name), name, source, options
        )
        result.plan = plans[name]

    await _sign_in(workspaces)
    results = await _run(workspaces, _needs(workspaces), plan)
    return results, [saved[result.stack] for result in results if result.ok]


async def apply_saved(
    workspaces: ProjectWorkspaces, text: str | bytes, options: Options, settings: RunSettings
) -> list[StackResult]:
    """Of `options`, only `rollback` and `reset_inputs` count. A saved plan has its own others."""
    saved = {each.stack.name: each for each in saved_plans.unpack_all(workspaces.base, text)}
    if odd := sorted(saved.keys() ^ workspaces.project.stacks.keys()):
        raise Refused(
            f"Only one of the saved plan and {workspaces.project.file.path} has stack {odd[0]}.",
            hint="Check out the commit that was planned, or make a new plan.",
        )
    await _sign_in(workspaces)
    # An outdated plan for any stack is refused before the first stack is changed.
    for name, each in saved.items():
        workspace = workspaces.of(name)
        cloud = await workspace.connect()
        await up.wait_for_runner(workspace, cloud, name)
        saved_plans.unchanged_stack(workspace, cloud, name, each.stack)

    async def apply(result: StackResult) -> None:
        name = result.stack
        async with saved_plans.prepare(
            workspaces.of(name), name, saved[name], rollback=options.rollback
        ) as pending:
            if options.reset_inputs:
                pending.reset_inputs()
            await _apply(pending, result, settings)

    needs = {name: _listed_links(each.source, saved) for name, each in saved.items()}
    return await _run(workspaces, needs, apply, settings)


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


async def plan_down_all(
    workspaces: ProjectWorkspaces, *, foresee: bool = True
) -> list[StackResult]:
    stored = await _sign_in(workspaces)
    readers = _readers(workspaces, stored)
    # The stacks that go first are still there, and would look like blockers.
    ids = [stack.id for stack in stored.values()]

    async def plan(result: StackResult) -> None:
        name = result.stack
        result.absent = name not in stored
        if not result.absent:
            has_readers = bool(stored.keys() & readers[name])
            async with prepare_down(
                workspaces.of(name), name, foresee=foresee and not has_readers, deleted_with=ids
            ) as pending:
                result.plan = pending.plan

    return await _run(workspaces, readers, plan)


async def down_all(workspaces: ProjectWorkspaces, settings: RunSettings) -> list[StackResult]:
    """Nothing is deleted if the deletion of any stack is refused, such as by a protection."""
    planned = settings.approved or await plan_down_all(workspaces, foresee=False)
    if refused := " and ".join(result.stack for result in planned if result.error):
        return [
            result
            if result.error or result.absent
            else StackResult(result.stack, result.target, skipped=f"{refused} cannot be deleted")
            for result in planned
        ]
    stored = await _sign_in(workspaces)

    async def delete(result: StackResult) -> None:
        name = result.stack
        result.absent = name not in stored
        if not result.absent:
            async with prepare_down(workspaces.of(name), name, foresee=False) as pending:
                await _apply(pending, result, settings)

    return await _run(workspaces, _readers(workspaces, stored), delete, settings)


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
    if paths := unshown_harm(plan, shown):
        raise Refused(
            f"The plan would now do harm to {', '.join(paths)} that was not shown, "
            "so the stack was not changed.",
            hint="Run the same command again, to see the new plan.",
        )


def _with_planned_ids(source: Source, saved: Mapping[str, SavedPlan]) -> Source:
    """A link to a stack that does not exist yet gets the ID that the stack's plan will give it."""
    links = {
        parameter: link if link.stack_id else replace(link, stack_id=saved[link.stack].stack.id)
        for parameter, link in source.links.items()
    }
    return replace(source, project=source.project and replace(source.project, links=links))


def _listed_links(source: Source, listed: Container[str]) -> list[str]:
    return sorted({link.stack for link in source.links.values() if link.stack in listed})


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
