"""An assertion about a stack. A test lists assertions, and a rule is one that every plan meets."""

import json
from dataclasses import dataclass
from typing import Literal, TypeAlias

from stoker.model.diagnostics import Position
from stoker.model.values import Value

Subject: TypeAlias = Literal["resource", "change", "opening"]

_LONGEST_VALUE = 500


@dataclass(frozen=True, slots=True, eq=False)
class Assertion:
    expression: str
    """In yaql, as is `where`."""
    position: Position
    name: str = ""
    each: Subject | None = None
    """The kind of item that `$` is. If None, `$` is the whole stack."""
    where: str | None = None
    """Selects the items to check."""
    expected: Value = True

    @property
    def title(self) -> str:
        return self.name or " ".join(self.expression.split())


@dataclass(frozen=True, slots=True)
class Mismatch:
    """An assertion that does not hold. A value that was computed from a secret is masked."""

    assertion: Assertion
    resource: str | None = None
    relation: str = ""
    """How the actual value should relate to `expected`, such as "at most ". Empty for equality."""
    expected: Value = None
    actual: Value = None
    reason: str = ""
    """The explanation of the last answer of `reach`."""
    error: str = ""
    """Why the assertion could not be evaluated."""

    def __str__(self) -> str:
        if self.error:
            return f"it cannot be checked: {self.error}"
        values = f"expected {self.relation}{_shown(self.expected)}, got {_shown(self.actual)}"
        return f"{values} ({self.reason})" if self.reason else values


def _shown(value: Value) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
