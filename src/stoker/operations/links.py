"""Links between stacks: one stack's parameter takes its value from another stack's output."""

from dataclasses import replace

from stoker.engine.plan.dry_run import DryRun
from stoker.engine.session import Session
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused
from stoker.model.instance import Action, Status
from stoker.model.masking import mark_outputs
from stoker.model.plan import Plan
from stoker.model.stack import Source, Stack
from stoker.model.values import Value, is_known, reveal, same
from stoker.store import Store

_KEEP_OUTPUTS = (Action.CHECK, Action.SNAPSHOT, Action.SUSPEND, Action.RESUME)


def final_outputs(store: Store, stack: Stack | None) -> dict[str, Value] | None:
    """The stored outputs, or None while an unfinished change may have made them untrue."""
    if stack is None or stack.deleted_at or stack.action is Action.DELETE:
        return None
    if stack.status is not Status.COMPLETE and stack.action not in _KEEP_OUTPUTS:
        return None
    detail = store.detail(stack.id)
    if detail.last_good is None and not detail.outputs:
        return None
    return mark_outputs(detail.outputs, detail.parameters)


def with_final_outputs(store: Store, source: Source) -> Source:
    """The source with the present value of each output that was unknown, if it has one now."""
    parameters = dict(source.parameters)
    for parameter, link in source.links.items():
        if not is_known(parameters.get(parameter)):
            output = (final_outputs(store, store.stack(link.stack_id)) or {}).get(link.output, {})
            if output.get("value") is not None:
                parameters[parameter] = output["value"]
    return replace(source, parameters=parameters)


def changing_outputs(plan: Plan) -> set[str]:
    return {output.name for output in plan.outputs if not output.note}


def readers_of_changes(session: Session, plan: Plan) -> dict[str, list[str]]:
    changing, readers = changing_outputs(plan), dict[str, set[str]]()
    for use in session.other_stacks.readers() if changing and not plan.new else ():
        if use.output in changing:
            name = use.stack.name if use.may_be_named else use.user
            readers.setdefault(use.output, set()).add(name)
    return {output: sorted(names) for output, names in readers.items()}


def possible_deletions(
    session: Session, source: Source, dry_run: DryRun | None
) -> list[Diagnostic]:
    """Warn of each existing resource whose condition depends on an output that is not known."""
    if dry_run is None or is_known(source.parameters):
        return []
    message = "it may be deleted, because its condition depends on a value that is not known yet"
    advice = "to see the exact plan, first apply the stacks whose outputs this stack reads"
    return [
        Diagnostic("warning", message, node.definition.position, advice, path)
        for path, node in dry_run.nodes.items()
        if node.definition.undecided and session.inventory.at(path)
    ]


def refuse_unknown_outputs(name: str, source: Source) -> None:
    """Only a plan that is neither saved nor applied can do without an output's value."""
    for parameter, link in source.links.items():
        if not is_known(source.parameters.get(parameter)):
            raise Refused(
                f"Stack {name} reads the output {link.output} of stack {link.stack}, "
                "which has no final value yet.",
                hint=f"Run `stoker up {link.stack}` first, or `stoker up --all`.",
            )


def refuse_deleted_links(store: Store, session: Session, source: Source) -> None:
    """Until a new link is recorded, nothing stops the deletion of the stack that it reads."""
    recorded = {link.stack_id for _, link in session.detail.links}
    for link in (link for link in source.links.values() if link.stack_id not in recorded):
        stack = store.stack(link.stack_id)
        if stack is None or stack.deleted_at or stack.action is Action.DELETE:
            raise Refused(
                f"These inputs hold the output {link.output} of stack {link.stack}, "
                "and that stack has been deleted since.",
                hint="Run `stoker up` with the project file, to read the outputs again.",
            )


def refuse_changed_outputs(store: Store, source: Source, hint: str) -> None:
    for parameter, link in source.links.items():
        outputs = final_outputs(store, store.stack(link.stack_id)) or {}
        value = outputs.get(link.output, {}).get("value")
        if not same(reveal(value), reveal(source.parameters.get(parameter))):
            message = f"The output {link.output} of stack {link.stack} has changed since the plan."
            raise Refused(message, hint=hint)
