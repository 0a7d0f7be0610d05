"""Matches a project file's `protect` to the stack, since a path that is absent protects nothing."""

from collections.abc import Mapping, Sequence

from stoker.engine.identity import covers
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.engine.tree import START
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.template.issues import closest, quote


def stored_patterns(
    patterns: Sequence[str], moved: Mapping[str, str], session: Session
) -> list[str]:
    """The patterns, and the paths by which the state knows the same resources.

    The file may be ahead of the state, with a move that is not applied yet. Or it may be behind,
    as in an old checkout.
    """
    renames = [
        *((new, old) for old, new in reversed([*moved.items()])),
        *session.detail.moved.items(),
    ]
    found = dict.fromkeys(patterns)
    paths = {instance.path for instance in session.inventory} if patterns and renames else set()

    def exists(pattern: str) -> bool:
        return any(covers(pattern, path) for path in paths)

    for in_file, in_state in renames:
        for pattern in list(found) if not exists(in_file) else ():
            if pattern.startswith(f"{in_file}/"):
                found[in_state + pattern.removeprefix(in_file)] = None
            elif covers(pattern, in_file):
                found[in_state] = None
    return [pattern for pattern in found if pattern in patterns or exists(pattern)]


def refuse_misspelt_protections(
    patterns: Sequence[str], session: Session, prepared: PreparedPlan
) -> None:
    """A path inside a nested stack is known only now. It may be absent for a good reason, such
    as an empty group, so it is refused only if a resource beside it has a similar name.
    """
    if not (nested := [pattern for pattern in patterns if "/" in pattern]):
        return
    paths = {path for kind, path in prepared.graph.needs if kind == START}
    paths |= {instance.path for instance in session.inventory}
    for pattern in nested:
        if any(covers(pattern, path) for path in paths):
            continue
        scope, _, name = pattern.rpartition("/")
        parts = (path.rpartition("/") for path in sorted(paths))
        beside = [last for above, _, last in parts if above and covers(scope, above)]
        message = f"stoker.yaml protects {pattern}, but the stack has no such resource"
        if (meant := closest(name, beside)) and not name.isdigit():
            hint = f"did you mean {quote(f'{scope}/{meant}')}?"
            raise TemplateError([Diagnostic("error", message, suggestion=hint)])
        prepared.plan.diagnostics.append(Diagnostic("warning", message))
