"""`rehearse -t`: up and down in a throwaway sandbox, on the virtual clock.

A scan of the template finds the names that the template creates. Each trial then gets a new
simulator, in which any other named object is created when it is first looked up.
"""

from collections.abc import Collection

from stoker.model.clock import run_virtual
from stoker.model.errors import StokerError
from stoker.model.rehearsal import Rehearsal
from stoker.model.stack import Source
from stoker.rehearsal.findings import diagnostics_of, without_repeats
from stoker.rehearsal.simulator import AssumingSimulator
from stoker.rehearsal.template_scan import TemplateScan
from stoker.rehearsal.trial import TrialRunner
from stoker.resources import catalogue
from stoker.template import check


def rehearse(
    source: Source, *, member: bool, faults: int, existing: Collection[str], with_report: bool
) -> Rehearsal:
    return run_virtual(_rehearse(source, member, faults, existing, with_report))


async def _rehearse(
    source: Source, member: bool, faults: int, existing: Collection[str], with_report: bool
) -> Rehearsal:
    rehearsal = Rehearsal(diagnostics=check(source, catalogue()))
    if any(diagnostic.severity == "error" for diagnostic in rehearsal.diagnostics):
        return rehearsal
    try:
        scan = await TemplateScan.of(source)
        rehearsal.diagnostics += scan.misspellings(existing)
        for schedule in (None, *range(1, faults + 1)):
            async with AssumingSimulator(member=member) as simulator:
                await TrialRunner(simulator, scan, rehearsal).run(schedule, with_report)
            if not rehearsal.ok:
                break
    except StokerError as error:
        rehearsal.diagnostics += diagnostics_of(error)
    rehearsal.diagnostics = without_repeats(rehearsal.diagnostics)
    return rehearsal
