"""Saves a plan, and applies it later only if it still shows every change."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass, field, replace

from stoker.cloud import Connection
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused
from stoker.model.instance import Action
from stoker.model.masking import storable_plan
from stoker.model.plan import Change, OutputChange, Plan
from stoker.model.stack import Source, Stack
from stoker.model.values import Value, dumps, is_known, without_call_digests
from stoker.operations.history.commits import with_commit
from stoker.operations.links import (
    refuse_changed_outputs,
    refuse_unknown_outputs,
    with_final_outputs,
)
from stoker.operations.pending import Options, Target
from stoker.operations.sealed_file import SealedFile
from stoker.operations.unshown import unshown_harm, unshown_work
from stoker.operations.up import (
    PendingUp,
    find_or_new_stack,
    plan_up,
    plan_without_lock,
    wait_for_runner,
)
from stoker.operations.workspace import Workspace

_PLAN_AGAIN = "Make a new plan, and look at it."


@dataclass(frozen=True, slots=True)
class SavedPlan:
    stack: Stack
    source: Source
    options: Options
    changes: list[Change]
    lookups: list[list[Value]]
    """Region, kind, name and ID, so that each name resolves as it did in the plan."""
    overwrites: list[str] = field(default_factory=list)
    """The hand changes that the plan overwrites, as `_overwrites` gives them."""
    outputs: list[OutputChange] | None = None
    """None in a plan from a version that did not show outputs."""
    object_names: dict[str, str] = field(default_factory=dict)
    """The names that the lookups found, as in `StackDetail`."""
    shown: Plan | None = None
    """The whole plan, for `read`. None in a plan from a version that could not show one."""


@dataclass(frozen=True, slots=True)
class _ProjectPlans:
    plans: list[SavedPlan]


_KEY_HINT = "Apply it with the state that planned it."
_FILE = SealedFile("saved plan", SavedPlan, 1, "stoker plan NAME --out FILE", _KEY_HINT)
_PROJECT_FILE = SealedFile(
    "saved plan of all stacks", _ProjectPlans, 1, "stoker plan --all --out FILE", _KEY_HINT
)


async def save(
    workspace: Workspace, name: str, source: Source, options: Options
) -> tuple[Plan, str]:
    refuse_unknown_outputs(name, source)
    plan, saved = await make(workspace, name, source, options)
    return plan, _FILE.pack(workspace.store, name, saved)


def pack_all(workspace: Workspace, plans: Sequence[SavedPlan]) -> str:
    names = ", ".join(saved.stack.name for saved in plans)
    return _PROJECT_FILE.pack(workspace.store, names, _ProjectPlans(list(plans)))


def unpack(workspace: Workspace, text: str | bytes) -> SavedPlan:
    if _PROJECT_FILE.is_kind_of(text):
        raise Refused(
            "This file has the plans of all stacks.", hint="Give --all in place of the name."
        )
    return _FILE.unpack(workspace.store, text)


def unpack_all(workspace: Workspace, text: str | bytes) -> list[SavedPlan]:
    if _FILE.is_kind_of(text):
        raise Refused(
            "This file has the plan of one stack.", hint="Give its name in place of --all."
        )
    return _PROJECT_FILE.unpack(workspace.store, text).plans


async def make(
    workspace: Workspace, name: str, source: Source, options: Options
) -> tuple[Plan, SavedPlan]:
    cloud = await workspace.connect()
    await wait_for_runner(workspace, cloud, name)
    stack = find_or_new_stack(workspace, cloud, name)
    session = workspace.session(stack, cloud)
    source = with_commit(source, session.detail.source)
    plan = await plan_without_lock(workspace, session, source, options)
    lookups = [[*key, id] for key, id in session.lookups.items()]
    planned = replace(stack, project_name=cloud.project_name, cloud=cloud.name)
    saved = SavedPlan(
        planned,
        source,
        options,
        plan.changes,
        lookups,
        list(_overwrites(plan)),
        plan.outputs,
        session.detail.object_names,
        storable_plan(plan),
    )
    return plan, saved


def read_all(workspace: Workspace, text: str | bytes) -> list[tuple[Plan, Target]] | None:
    if not _PROJECT_FILE.is_kind_of(text):
        return None
    return [read(workspace, saved) for saved in unpack_all(workspace, text)]


def read(workspace: Workspace, saved: SavedPlan) -> tuple[Plan, Target]:
    """The plan as it was saved, with a warning if its stack has changed since."""
    planned, plan = saved.stack, saved.shown
    if plan is None:
        # The stored IDs have lost the marks that tell which are secret.
        changes = [replace(change, physical_id=None) for change in saved.changes]
        plan = Plan(planned.name, not planned.revision, changes, outputs=saved.outputs or [])
    place = {"name": planned.name, "project_id": planned.project_id, "region": planned.region}
    live = workspace.store.stacks(**place, deleted=False)
    stack = next(iter(live), None) or workspace.store.stack(planned.id) or planned
    if (stack.id, stack.revision) != (planned.id, planned.revision):
        message = "the stack has changed since this plan was saved, so `up` will refuse the plan"
        plan.diagnostics.append(Diagnostic("warning", message, suggestion="make a new plan"))
    return plan, Target(planned.cloud, planned.project_name, planned.project_id, planned.region)


@asynccontextmanager
async def prepare(
    workspace: Workspace, name: str, plan: str | bytes | SavedPlan, *, rollback: bool
) -> AsyncIterator[PendingUp]:
    saved = plan if isinstance(plan, SavedPlan) else unpack(workspace, plan)
    cloud = await workspace.connect()
    async with workspace.lock(cloud, name) as writer:
        session = workspace.session(unchanged_stack(workspace, cloud, name, saved.stack), cloud)
        source = with_final_outputs(workspace.store, saved.source)
        refuse_unknown_outputs(name, source)
        refuse_changed_outputs(workspace.store, source, _PLAN_AGAIN)
        session.lookups.update({(region, kind, n): id for region, kind, n, id in saved.lookups})
        session.detail.object_names |= saved.object_names
        options = replace(saved.options, rollback=rollback or saved.options.rollback)
        prepared = await plan_up(workspace, session, source, options)
        _refuse_differences(saved, prepared.plan)
        action = Action.UPDATE if session.detail.last_good else Action.CREATE
        yield PendingUp(workspace, cloud, writer, session, prepared, options, action)


def unchanged_stack(workspace: Workspace, cloud: Connection, name: str, planned: Stack) -> Stack:
    if (planned.name, planned.project_id, planned.region) != (name, cloud.project_id, cloud.region):
        raise Refused(
            f"The plan is for {planned.name} in the project {planned.project_name} and region "
            f"{planned.region}, not for {name} in {cloud.project_name} and {cloud.region}.",
            hint="Give the name and the cloud that it was made with.",
        )
    stack = find_or_new_stack(workspace, cloud, name)
    if stack.revision == 0 and workspace.store.stack(planned.id) is None:
        # The plan of a new stack may show its ID.
        stack.id = planned.id
    if (stack.id, stack.revision) != (planned.id, planned.revision):
        raise Refused(f"Stack {name} has changed since the plan was saved.", hint=_PLAN_AGAIN)
    return stack


def _refuse_differences(saved: SavedPlan, plan: Plan) -> None:
    if saved.shown and not is_known(saved.source.parameters):
        if paths := unshown_harm(plan, saved.shown) or unshown_work(plan, saved.shown):
            raise Refused(
                f"With the outputs that it reads now known, stack {plan.stack} would change "
                f"{paths[0]} in a way that the plan did not show.",
                hint=_PLAN_AGAIN,
            )
    elif difference := next(_differences(saved, plan), None):
        raise Refused(
            f"The cloud has changed since the plan was saved: {difference}.", hint=_PLAN_AGAIN
        )


def _differences(saved: SavedPlan, plan: Plan) -> Iterator[str]:
    """The ways in which a plan made now differs from the saved plan."""
    approved = set(map(_effect, saved.changes))
    for change in plan.work:
        if _effect(change) not in approved:
            yield f"{change.resource} would now {change.action} in a way that the plan did not show"
    for overwrite, path in _overwrites(plan).items():
        if overwrite not in saved.overwrites:
            yield f"{path} was changed by hand, and the plan would overwrite that change"
    needed = {change.resource for change in plan.changes}
    for change in saved.changes:
        if change.action in ("create", "replace") and change.resource not in needed:
            yield f"there is no longer a need to {change.action} {change.resource}"
    for output in plan.outputs if saved.outputs is not None else ():
        # A new output may read a value that changes all the time, such as a zone's serial.
        if output.action == "update" and output not in (saved.outputs or ()):
            yield f"the output {output.name} would now change in a way that the plan did not show"
    for effect in plan.exposure:
        if saved.shown and effect not in saved.shown.exposure:
            yield f"the plan now {effect}"


def _overwrites(plan: Plan) -> dict[str, str]:
    """Each hand change that the plan overwrites, as text, with the path of its resource."""
    return {
        dumps([drift.resource, change.name, change.after]): drift.resource
        for drift in plan.drift
        for change in drift.properties
        if change.name in drift.overwritten
    }


def _effect(change: Change) -> str:
    """The change without its explanation. Consent is checked against the new plan.

    Settings depend only on the saved source and on the stack, which are both unchanged.
    """
    bare = replace(change, note="", position="", because_of=[], harms=[], scaled_in=False)
    bare.settings, bare.exposure = [], []
    bare.properties = [replace(property, after_unknown=False) for property in change.properties]
    return without_call_digests(dumps(asdict(bare)))
