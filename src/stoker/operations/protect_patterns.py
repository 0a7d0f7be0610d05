"""Checks the paths under a project file's `protect`, since a misspelt path protects nothing."""

from collections.abc import Sequence

from stoker.engine.identity import covers
from stoker.engine.plan.planner import PreparedPlan
from stoker.engine.session import Session
from stoker.engine.tree import START
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.template.issues import closest, quote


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
