"""Compares a plan with an earlier one that had unknown values, and so cannot match it exactly."""

from stoker.engine.guard import destructive_steps
from stoker.engine.identity import ancestors
from stoker.model.plan import Plan


def unshown_harm(plan: Plan, shown: Plan) -> list[str]:
    """The paths of the resources to which `plan` does a harm that `shown` does not."""
    return sorted({path for path, _ in _harms(plan) - _harms(shown)})


def unshown_work(plan: Plan, shown: Plan) -> list[str]:
    """The paths that only `plan` changes.

    A shown change to a group or nested stack covers its contents, which may have been unknown.
    It does not cover an object that has been changed by hand since.
    """
    paths = {change.resource for change in shown.changes}
    drifted = {drift.resource for drift in plan.drift}
    return [
        path
        for path in (change.resource for change in plan.work)
        if path not in paths and (path in drifted or paths.isdisjoint(ancestors(path)))
    ]


def _harms(plan: Plan) -> set[tuple[str, str]]:
    """An exposure's text is left out, because it may hold a value that was unknown."""
    return {
        *destructive_steps(plan.changes),
        *((change.resource, harm) for change in plan.changes for harm in change.harms),
        *((change.resource, "exposure") for change in plan.changes if change.exposure),
        *((it.resource, f"overwrite {name}") for it in plan.drift for name in it.overwritten),
    }
