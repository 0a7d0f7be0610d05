"""Helpers for writing findings."""

from urllib.parse import urlsplit

from stoker.model.diagnosis import Finding, Status
from stoker.model.errors import StokerError, TemplateError

_ASK_OPERATOR = "Show this message to the cloud's operator."


def failure(section: str, subject: str, error: StokerError, status: Status = "error") -> Finding:
    message, remedy = error.message, error.hint
    if isinstance(error, TemplateError):
        first = next(each for each in error.diagnostics if each.severity == "error")
        message, remedy = first.message, first.suggestion
    return Finding(section, subject, status, message, remedy or _ASK_OPERATOR)


def origin(url: str) -> str:
    """The scheme, host and port. The other parts of a URL can hold a secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
