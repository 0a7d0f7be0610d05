"""Keeps a forgotten `-e` or `-P` from changing a stack.

Two dry runs are compared: one with the last run's inputs, and one without. Only the absence of an
input can make them differ, so an edit to a file that is still given never counts.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from stoker.engine.decide import DiffOptions
from stoker.engine.plan.dry_run import DryRun
from stoker.engine.plan.planner import PlanRequest, PreparedPlan, prepare_plan
from stoker.engine.session import Session
from stoker.engine.tree import Node
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import Refused, TemplateError
from stoker.model.masking import masking_errors
from stoker.model.stack import Source
from stoker.model.values import Unknown, Value, has_secret, is_known, reveal
from stoker.operations.earlier_inputs import EarlierInputs
from stoker.template import Frame

_HINT = (
    "Give the same inputs again, or add --existing to keep the earlier ones. "
    "To go on without them, add --reset-inputs."
)
_MAX_TESTED_ALONE = 8
"""Each input that is tested alone costs one more dry run."""


@dataclass(frozen=True, slots=True)
class _Resource:
    settings: Value
    """In clear, because two different secrets look the same in a plan."""
    restrictions: Set[str]


_Resources = dict[str, _Resource] | None
"""By path. None if the source is not valid."""


async def plan_with_absent_inputs(
    session: Session, request: PlanRequest, *, new: bool
) -> PreparedPlan:
    """Make a plan that names the absent inputs. If planning fails, its error names them."""
    skipped = request.reset_inputs or request.rolling_back
    absent = [] if skipped else await _find_absent_inputs(session, request.source)
    if not absent:
        return await prepare_plan(session, request, new=new)
    warning = Diagnostic("warning", _message(absent), suggestion=_HINT)
    if request.strict:
        raise TemplateError([replace(warning, severity="error")])
    try:
        prepared = await prepare_plan(session, request, new=new)
    except TemplateError as error:
        raise TemplateError([*error.diagnostics, warning]) from None
    prepared.plan.absent_inputs = absent
    prepared.plan.diagnostics.append(warning)
    return prepared


def refuse_absent_inputs(absent: Sequence[str]) -> None:
    if absent:
        raise Refused(f"Nothing was done: {_message(absent)}.", hint=_HINT)


async def _find_absent_inputs(session: Session, source: Source) -> list[str]:
    """The last run's inputs whose absence changes a resource or lifts a restriction."""
    earlier = session.detail.source
    if earlier is None or not (earlier.environments or earlier.parameters):
        return []
    try:
        inputs = EarlierInputs(earlier, source)
    except TemplateError:
        return []  # Planning reports the error.
    if not (absent := inputs.absent):
        return []
    with_all = await _dry_run(session, inputs.restored(absent))
    if not _differs(with_all, await _dry_run(session, source)):
        return []
    needed = []
    if 1 < len(absent) <= _MAX_TESTED_ALONE:
        for candidate in absent:
            others = [other for other in absent if other != candidate]
            if _differs(with_all, await _dry_run(session, inputs.restored(others))):
                needed.append(candidate)
    return list(dict.fromkeys(map(str, needed or absent)))


def _message(absent: Sequence[str]) -> str:
    return (
        f"the last run had {' and '.join(absent)}, and leaving "
        f"{'them' if absent[1:] else 'that'} out changes the plan or lifts a restriction"
    )


def _differs(restored: _Resources, given: _Resources) -> bool:
    if restored is None or given is None:
        return restored is not given
    return restored.keys() != given.keys() or any(
        resource.settings != given[path].settings
        or resource.restrictions - given[path].restrictions
        for path, resource in restored.items()
    )


async def _dry_run(session: Session, source: Source) -> _Resources:
    """The whole stack, even with `--only`: the next run inherits this run's inputs."""
    try:
        with masking_errors(session.secrets):
            dry_run = DryRun(session, source, {}, DiffOptions())
            await dry_run.run()
    except TemplateError:
        return None
    return {path: _describe(node) for path, node in dry_run.nodes.items()}


def _describe(node: Node) -> _Resource:
    definition, resolved = node.definition, node.resolved
    restrictions = {*definition.hooks, *definition.restricted_actions}
    if resolved is None:
        return _Resource(None, restrictions)
    properties = reveal(resolved.properties if node.properties is None else node.properties)
    if node.inner:
        # Apart from a group's sizes, a scope's properties appear in its own resources.
        sizes = properties.items() if node.inner.group else ()
        properties = {
            name: value for name, value in sizes if isinstance(value, int | float | Unknown)
        }
    settings: list[Value] = [resolved.metadata, resolved.deletion_policy, resolved.update_policy]
    settings += [node.type.name, properties, resolved.external_id]
    if not is_known(settings):
        # An unknown value does not show which secrets it will be built from.
        settings += _secret_parameters(node.scope.frame)
    return _Resource(reveal(settings), restrictions)


def _secret_parameters(frame: Frame | None) -> Iterator[Value]:
    while frame:
        yield from filter(has_secret, frame.parameters.values())
        frame = frame.settings.parent
