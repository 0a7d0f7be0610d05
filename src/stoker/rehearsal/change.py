"""Rehearses one change to a stack, and then the way back."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from stoker.model.errors import StokerError
from stoker.model.rehearsal import ChangeRehearsal, Undo
from stoker.model.stack import Source
from stoker.operations.pending import Options
from stoker.rehearsal.findings import diagnostics_of, without_repeats
from stoker.rehearsal.losses import Holdings
from stoker.rehearsal.simulator import AssumingSimulator, Simulator
from stoker.rehearsal.template_scan import TemplateScan
from stoker.resources import catalogue
from stoker.template import check, outline


async def rehearse_change(
    simulator: Simulator, source: Source, options: Options, result: ChangeRehearsal
) -> None:
    """Adds the change, its diagnostics and its undoing to `result`."""
    before = await Holdings.read(simulator)
    try:
        change = result.change = await simulator.up(source, replace(options, rollback=False))
    except StokerError as error:
        result.diagnostics += diagnostics_of(error)
        return
    result.diagnostics = without_repeats([*result.diagnostics, *change.diagnostics])
    if not change.plan.has_changes:
        return
    if before.last_good is None:
        undo, go_back = Undo("down"), simulator.down
    elif change.outcome.ok:
        undo, go_back = Undo("rollback --to"), partial(simulator.up, before.last_good)
    else:
        undo, go_back = Undo("rollback"), simulator.rollback
    try:
        undo.run = await go_back()
    except StokerError as error:
        undo.refusals = diagnostics_of(error)
    runs = [change, undo.run] if undo.run else [change]
    undo.losses = before.losses(await Holdings.read(simulator), runs)
    result.undo = undo


async def between_templates(
    earlier: Source, source: Source, *, member: bool, existing: Collection[str]
) -> ChangeRehearsal:
    """Creates the stack from `earlier`, among assumed objects, and changes it to `source`."""
    earlier, source = _without_values_for(source, earlier), _without_values_for(earlier, source)
    async with AssumingSimulator(member=member) as simulator:
        result = ChangeRehearsal(simulator.stack)
        problems = [*check(earlier, catalogue()), *check(source, catalogue())]
        if errors := [problem for problem in problems if problem.severity == "error"]:
            result.diagnostics = without_repeats(errors)
            return result
        try:
            scan = await TemplateScan.of(source)
            result.diagnostics += scan.misspellings(existing)
            result.setup = (await simulator.up(earlier)).outcome
            if result.setup.ok:
                await simulator.use_scan(scan)
                await rehearse_change(simulator, source, Options(reset_inputs=True), result)
        except StokerError as error:
            result.diagnostics += diagnostics_of(error)
        result.assumed = simulator.assumed
    if result.undo:  # The sandbox chose the addresses, so they mean nothing to the user.
        result.undo.losses = sorted({replace(loss, address="") for loss in result.undo.losses})
    return result


def _without_values_for(other: Source, source: Source) -> Source:
    """Both templates may get the same values. Drops those that only the other template takes."""
    only_theirs = outline(other).parameters.keys() - outline(source).parameters.keys()
    kept = {name: value for name, value in source.parameters.items() if name not in only_theirs}
    return replace(source, parameters=kept)
