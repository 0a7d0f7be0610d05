"""Errors and warnings about a template, with their positions in its files."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Position:
    file: str
    line: int
    """Counted from 1, as is `column`."""
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Literal["error", "warning"]
    message: str
    position: Position | None = None
    suggestion: str | None = None
    resource: str | None = None
    """The path of the resource concerned."""
    source_line: str | None = None
    refusal: bool = False
    """The template may be valid, but this change to this stack is not allowed."""
    dead_end: str | None = None
    """The attribute in which a `get_attr` path found nothing, unless that may be intended."""

    def __str__(self) -> str:
        parts = (self.position, self.resource, self.message)
        text = ": ".join(str(part) for part in parts if part)
        return f"{text} ({self.suggestion})" if self.suggestion else text


@dataclass(frozen=True, slots=True)
class PropertyIssue:
    """An error or warning from a resource type about its properties. The caller adds a position."""

    message: str
    property: str | None = None
    suggestion: str | None = None
    severity: Literal["error", "warning"] = "error"
