"""Collects a rehearsal's errors and warnings as diagnostics."""

from collections.abc import Iterable

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import StokerError, TemplateError


def diagnostics_of(error: StokerError) -> list[Diagnostic]:
    if isinstance(error, TemplateError):
        return list(error.diagnostics)
    return [Diagnostic("error", error.message, suggestion=error.hint)]


def without_repeats(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The check, the plan and the run can report one problem. The last report has most detail."""
    latest = {(diagnostic.position, diagnostic.message): diagnostic for diagnostic in diagnostics}
    return list(latest.values())
