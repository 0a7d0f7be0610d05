"""Compares each plan that skips nested stacks with a plan that evaluates every resource."""

from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from unittest.mock import patch

from stoker.engine.plan.planner import _Planner
from stoker.model.errors import TemplateError


@dataclass
class Comparisons:
    count: int = 0
    differences: list[str] = field(default_factory=list)


@contextmanager
def comparing_plans():
    """Both plans share their reads of the cloud, so the second sends no request.

    A difference is raised at the end, because the engine would report it as a failed operation.
    """
    comparisons, prepare = Comparisons(), _Planner.prepared

    async def attempt(planner, new):
        try:
            return await prepare(planner, new)
        except TemplateError as error:
            return error

    async def prepare_both(planner, new):
        result = await attempt(planner, new)
        if (dry_run := getattr(planner, "dry_run", None)) and dry_run.skipped:
            masked = set(planner.session.secrets)
            with patch.object(planner.session, "skips_unchanged", False):
                full = await attempt(_Planner(planner.session, planner.request), new)
            comparisons.count += 1
            if missed := planner.session.secrets - masked:
                comparisons.differences.append(f"it would not mask {missed}")
            if _summary(result) != _summary(full):
                comparisons.differences.append(f"{_summary(result)} != {_summary(full)}")
        if isinstance(result, TemplateError):
            raise result
        return result

    with patch.object(_Planner, "prepared", prepare_both):
        yield comparisons
    assert not comparisons.differences, f"skipping changed a plan: {comparisons.differences[0]}"


def _summary(result):
    """Changes that do not depend on each other may be listed in any order."""
    if isinstance(result, TemplateError):
        return sorted(map(repr, result.diagnostics))
    return {
        name: sorted(map(repr, value)) if isinstance(value, list) else value
        for name, value in asdict(result.plan).items()
    }
