"""Stoker's Python API, which the command line also uses. The work is done in `operations`.

    async with Stacks(sandbox=True) as stacks:
        outcome = await stacks.up("demo", stacks.gather("web.yaml"))
        print(outcome.state, stacks.outputs("demo"))

Only the names in `__all__` are public. Importing this is cheap: the engine loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.errors import (
    Ambiguous,
    Blocker,
    CloudError,
    NotFound,
    Refused,
    StackBusy,
    StateError,
    StokerError,
    TemplateError,
)
from stoker.model.plan import Change, Drift, OutputChange, Plan, PropertyChange
from stoker.model.progress import Failure, Observer, Outcome, ServerReport
from stoker.model.stack import Event, Source
from stoker.model.sweep import Selection, Sweep, Swept
from stoker.operations.pending import Options, Pending, PendingImport, PendingSweep, Target
from stoker.operations.stack_info import Host, OutputInfo, ResourceDetail, ResourceInfo, StackInfo
from stoker.stacks.facade import Stacks
from stoker.stacks.state import State

if TYPE_CHECKING:
    from stoker.model.diagnosis import Diagnosis, Finding
    from stoker.model.imports import Import, ImportedResource, ImportSelection, LeftOut
    from stoker.model.reach import Answer
    from stoker.model.rehearsal import ChangeRehearsal, Rehearsal
    from stoker.model.report_data import ReportData
    from stoker.operations.history.info import FileDiff, ParameterDiff, RevisionDiff, RevisionInfo
    from stoker.operations.project.results import ProjectObserver, StackResult
    from stoker.operations.type_reference import TypeInfo
    from stoker.report_data import ReportBuilder
    from stoker.stacks.project import ProjectStacks

__all__ = [
    "Ambiguous",
    "Answer",
    "Blocker",
    "Change",
    "ChangeRehearsal",
    "CloudError",
    "Diagnosis",
    "Diagnostic",
    "Drift",
    "Event",
    "Failure",
    "FileDiff",
    "Finding",
    "Host",
    "Import",
    "ImportSelection",
    "ImportedResource",
    "LeftOut",
    "NotFound",
    "Observer",
    "Options",
    "Outcome",
    "OutputChange",
    "OutputInfo",
    "ParameterDiff",
    "Pending",
    "PendingImport",
    "PendingSweep",
    "Plan",
    "Position",
    "ProjectObserver",
    "ProjectStacks",
    "PropertyChange",
    "Refused",
    "Rehearsal",
    "ReportBuilder",
    "ReportData",
    "ResourceDetail",
    "ResourceInfo",
    "RevisionDiff",
    "RevisionInfo",
    "Selection",
    "ServerReport",
    "Source",
    "StackBusy",
    "StackInfo",
    "StackResult",
    "Stacks",
    "State",
    "StateError",
    "StokerError",
    "Sweep",
    "Swept",
    "Target",
    "TemplateError",
    "TypeInfo",
]

# These names load on first use, because creating their classes would slow every command's start.
_LAZY_NAMES = {
    "model.diagnosis": ("Diagnosis", "Finding"),
    "model.imports": ("Import", "ImportedResource", "ImportSelection", "LeftOut"),
    "model.reach": ("Answer",),
    "model.rehearsal": ("ChangeRehearsal", "Rehearsal"),
    "model.report_data": ("ReportData",),
    "operations.history.info": ("FileDiff", "ParameterDiff", "RevisionDiff", "RevisionInfo"),
    "operations.project.results": ("ProjectObserver", "StackResult"),
    "operations.type_reference": ("TypeInfo",),
    "report_data": ("ReportBuilder",),
    "stacks.project": ("ProjectStacks",),
}


def __getattr__(name: str) -> object:
    for module, names in _LAZY_NAMES.items():
        if name in names:
            return getattr(import_module(f"stoker.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
