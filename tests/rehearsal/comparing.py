"""Rehearses a change on a copy, then makes the change for real, and compares the two."""

from stoker.stacks import Options, StokerError
from tests.support.world import source_of


def rehearse(world, template, *, name=None, parameters=None, **options):
    source, options = source_of(template, parameters), Options(**{"reset_inputs": True, **options})
    return world.run(world.stacks.rehearse_live(name or world.name, source, options))


def verdict(outcome):
    """ "refused" is before the first write. A failure is the list of the resources that failed."""
    if outcome is None:
        return "refused"
    return "ok" if outcome.ok else sorted(failure.resource for failure in outcome.failures)


def summary(plan):
    changes = {
        change.resource: (change.action, sorted(p.name for p in change.properties), change.harms)
        for change in plan.changes
    }
    return changes, {drift.resource: drift.state for drift in plan.drift}


async def _plan_and_apply(world, template):
    options = Options(reset_inputs=True)
    async with world.stacks.prepare_up(world.name, source_of(template), options) as pending:
        return pending.plan, await pending.apply(allow_data_loss=True)


def compare(world, template, earlier=None):
    """Returns the rehearsal and its verdict. With `earlier`, the way back is compared too."""
    rehearsal = rehearse(world, template)
    rehearsed = rehearsal.change
    try:
        plan, outcome = world.run(_plan_and_apply(world, template))
    except StokerError as error:
        assert rehearsed is None or rehearsal.not_rehearsed, error
        return rehearsal, "refused"
    assert rehearsed, rehearsal.diagnostics
    assert summary(rehearsed.plan) == summary(plan)
    assert verdict(rehearsed.outcome) == verdict(outcome), (rehearsed.outcome, outcome)
    if earlier and rehearsal.undo:
        try:
            if outcome.ok:
                undone = world.try_up(earlier, allow_data_loss=True)
            else:
                undone = world.rollback(allow_data_loss=True)
        except StokerError:
            undone = None
        undo = rehearsal.undo
        if not rehearsal.not_rehearsed:
            assert verdict(undo.run and undo.run.outcome) == verdict(undone), (undo, undone)
    return rehearsal, verdict(outcome)
