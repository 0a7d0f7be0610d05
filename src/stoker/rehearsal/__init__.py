"""`rehearse`: up and down in a throwaway sandbox, on the virtual clock.

A survey of the template says which names are its own. Each take then gets a new stage, where
whatever else the template names is assumed as it is asked for.
"""

from collections.abc import Collection

from stoker.model.clock import run_virtual
from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import StokerError, TemplateError
from stoker.model.rehearsal import Rehearsal
from stoker.model.stack import Source
from stoker.rehearsal.environment import Stage
from stoker.rehearsal.template_scan import Survey
from stoker.rehearsal.trial import Performance
from stoker.resources import catalogue
from stoker.template import check


def rehearse(
    source: Source, *, member: bool, faults: int, existing: Collection[str], pictured: bool
) -> Rehearsal:
    return run_virtual(_rehearse(source, member, faults, existing, pictured))


async def _rehearse(
    source: Source, member: bool, faults: int, existing: Collection[str], pictured: bool
) -> Rehearsal:
    rehearsal = Rehearsal(diagnostics=check(source, catalogue()))
    if any(each.severity == "error" for each in rehearsal.diagnostics):
        return rehearsal
    try:
        survey = await Survey.of(source)
        rehearsal.diagnostics += survey.misspellings(existing)
        for schedule in (None, *range(1, faults + 1)):
            async with Stage(member=member) as stage:
                await Performance(stage, survey, rehearsal).give(source, schedule, pictured)
            if not rehearsal.ok:
                break
    except TemplateError as error:
        rehearsal.diagnostics += error.diagnostics
    except StokerError as error:
        rehearsal.diagnostics.append(Diagnostic("error", error.message, suggestion=error.hint))
    # The check, the plan and the run can each come upon the same thing. The last knows most.
    latest = {(each.position, each.message): each for each in rehearsal.diagnostics}
    rehearsal.diagnostics = list(latest.values())
    return rehearsal
