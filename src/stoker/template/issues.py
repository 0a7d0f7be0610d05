"""Errors in a template that have no position yet, and helpers for wording them."""

import difflib
import json
from collections.abc import Iterable
from typing import Self

from stoker.model.diagnostics import Diagnostic, DiagnosticCode, DiagnosticKind, Position
from stoker.model.values import MASK, Value, display

_LONGEST_QUOTE = 80
_MOST_CHOICES = 8


class TemplateIssue(Exception):
    """An error in a template. The code that catches it adds the position and masks secrets.

    Only `detail` and `suggestion` may quote a value. `certain` means that no parameter values can
    fix the error, as with a misspelt name.
    """

    def __init__(
        self,
        message: str,
        suggestion: str | None = None,
        *,
        detail: str | None = None,
        certain: bool = False,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.suggestion = suggestion
        self.detail = detail
        self.certain = certain
        self.code: DiagnosticCode | None = None
        self.masks_line = False
        """Whether the source line may contain the secret."""

    def with_code(self, kind: DiagnosticKind, name: Value = "") -> Self:
        self.code = DiagnosticCode(kind, str(display(name)))
        return self

    def conceal(self, *, masks_line: bool = False) -> None:
        """Remove the parts of the message that may quote a value."""
        self.masks_line = masks_line
        if self.detail is not None:
            self.detail, self.suggestion = None, "correct the hidden value"

    def latent(self) -> "TemplateIssue":
        issue = LatentIssue(self.message, self.suggestion, detail=self.detail, certain=self.certain)
        issue.code = self.code
        return issue

    def at(
        self, position: Position | None, subject: str = "", resource: str | None = None
    ) -> Diagnostic:
        message = ": ".join(part for part in (subject, self.message, self.detail) if part)
        line = MASK if self.masks_line and position else None
        return Diagnostic(
            "error", message, position, self.suggestion, resource, line, code=self.code
        )


class LatentIssue(TemplateIssue):
    """An issue that Heat's validation accepts. It is an error only when the value is needed."""


class SiblingIssue(TemplateIssue):
    """Another resource could not supply a value. The cause may be the cloud, not the template."""

    def latent(self) -> TemplateIssue:
        return self


class OverLimit(TemplateIssue):
    """A limit was exceeded. Evaluation stops at the first, so that many cannot add up."""

    def __init__(self, message: str, suggestion: str | None) -> None:
        super().__init__(message, suggestion, certain=True)

    def latent(self) -> TemplateIssue:
        return self


class TooManyResources(OverLimit):
    """The stack, with its nested stacks, exceeds the limit on resources."""


def kind_of(value: Value) -> str:
    if value is None:
        return "null"
    kinds = ((bool, "a boolean"), (str, "a string"), (list, "a list"), (dict, "a map"))
    return next((word for kind, word in kinds if isinstance(value, kind)), "a number")


def quote(value: Value) -> str:
    text = json.dumps(display(value), ensure_ascii=False)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


def closest(word: Value, choices: Iterable[Value]) -> str | None:
    """The choice that `word` is probably a misspelling of."""
    names = {str(choice).lower(): str(choice) for choice in choices}
    wanted = str(word).lower()[:_LONGEST_QUOTE]
    close = difflib.get_close_matches(wanted, names, n=1, cutoff=0.65)
    return names[close[0]] if close else None


def suggest(word: Value, choices: Iterable[Value], otherwise: str | None = None) -> str | None:
    """Suggest the closest choice. If none is close, return `otherwise` or list the choices."""
    names = {str(choice).lower(): str(choice) for choice in choices}
    if (meant := closest(word, names.values())) is not None:
        return f"did you mean {quote(meant)}?"
    if otherwise or not names:
        return otherwise
    listed = list(names.values())
    more = len(listed) - _MOST_CHOICES
    return f"choose from {', '.join(listed[:_MOST_CHOICES])}" + f" and {more} more" * (more > 0)


def no_such(noun: str, word: Value, choices: Iterable[Value], otherwise: str = "") -> TemplateIssue:
    suggestion = suggest(word, choices, otherwise) or "there are none here, so remove it"
    return TemplateIssue(f"there is no {noun} {quote(word)}", suggestion, certain=True)
