"""Prints the error that ended a command as a short message and a next step."""

import traceback

import click

from stoker.cli.terminal import err
from stoker.cli.views.diagnostics import diagnostic_lines, problem_lines, severity_counts
from stoker.model.errors import StokerError, TemplateError
from stoker.model.known_secrets import scrub_known


def report(error: BaseException, *, debug: bool) -> None:
    if debug:
        err.verbatim(scrub_known("".join(traceback.format_exception(error))))
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TemplateError):
        err.lines(diagnostic_lines(error.diagnostics))
        err.line((severity_counts(error.diagnostics), "strong"))
    elif isinstance(error, KeyboardInterrupt | click.Abort):
        err.lines([[], ["Interrupted."]])
    else:
        err.lines(problem_lines(*_explain(error)))


def _explain(error: BaseException) -> tuple[str, str | None]:
    if isinstance(error, StokerError):
        return error.message, error.hint
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        return cause, "Check the path, its permissions and the free space there."
    if isinstance(error, MemoryError):
        return "Out of memory.", "Free some memory, then run the same command again."
    from stoker.sandbox import SandboxFileError

    if isinstance(error, SandboxFileError):
        return str(error), None
    # The text of an unexpected error can hold a secret, so it is shown only on request.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"Stoker met a bug: {type(error).__name__} in {frame.name}.",
        "Everything created so far is recorded. Run it again with --debug, and report the output.",
    )
