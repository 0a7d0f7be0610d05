"""Errors and warnings about a template, with their positions in its files."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal


@dataclass(frozen=True, slots=True)
class Position:
    file: str
    line: int
    """Counted from 1, as is `column`."""
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    @classmethod
    def parse(cls, text: str) -> "Position | None":
        found = re.fullmatch(r"(.*):(\d+):(\d+)", text, re.DOTALL)
        return cls(found[1], int(found[2]), int(found[3])) if found else None


class DiagnosticKind(Enum):
    """The errors that code has to tell apart. Most errors have no kind."""

    NOT_A_TEMPLATE = auto()
    UNKNOWN_VERSION = auto()
    UNKNOWN_SECTION = auto()
    UNKNOWN_PARAMETER = auto()
    """A value or a parameter group names a parameter that the template does not declare."""
    UNDECLARED_PARAMETER = auto()
    """A function reads a parameter that the template does not declare."""
    MISSING_PARAMETER = auto()
    IMMUTABLE_PARAMETER = auto()
    UNKNOWN_TYPE = auto()
    FORBIDDEN_TYPE = auto()
    UNKNOWN_PROPERTY = auto()
    """Only for a top-level property, as is `MISSING_PROPERTY`."""
    MISSING_PROPERTY = auto()
    DEPENDENCY_CYCLE = auto()
    UNKNOWN_REGION = auto()


@dataclass(frozen=True, slots=True)
class DiagnosticCode:
    """Identifies an error, so that no code has to parse its message."""

    kind: DiagnosticKind
    name: str = ""
    """The parameter, property or other name that the error is about."""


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
    code: DiagnosticCode | None = None

    def is_kind(self, *kinds: DiagnosticKind) -> bool:
        return self.code is not None and self.code.kind in kinds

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
