"""Size and time limits for templates. The variable STOKER_MAX_<NAME> overrides a limit."""

import os
from dataclasses import dataclass, fields
from typing import Self

from stoker.model.errors import StokerError
from stoker.template.issues import OverLimit

MIB = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Limits:
    file_bytes: int = 32 * MIB
    files: int = 10_000
    depth: int = 100
    """How deeply lists and maps may be nested in one file."""
    values: int = 1_000_000
    """Applies to a file's expanded aliases, to one function call, and to one resource."""
    text_bytes: int = 64 * MIB
    """Applies wherever `values` does."""
    resources: int = 250_000
    nesting: int = 64
    """How deeply stacks and groups may be nested."""
    pattern_seconds: int = 1
    yaql_seconds: int = 1
    yaql_bytes: int = 512 * MIB

    @classmethod
    def current(cls) -> Self:
        changed = {}
        for field in fields(cls):
            if text := os.environ.get(_variable(field.name)):
                if not text.isdecimal() or not int(text):
                    raise StokerError(
                        f"{_variable(field.name)} is {text!r}, which is not a limit",
                        hint="Set it to a whole number above 0, or unset it.",
                    )
                changed[field.name] = int(text)
        return cls(**changed)

    def exceeded(self, name: str, message: str) -> OverLimit:
        """`message` contains `{}` where the limit goes."""
        return OverLimit(
            message.format(f"{getattr(self, name):,}"),
            f"if that is intended, raise {_variable(name)}",
        )

    def allow(self, values: int = 0, text: int = 0) -> None:
        """Raise if a value of this size would exceed the limits. Call this before building the
        value.
        """
        if values > self.values:
            raise self.exceeded("values", "it comes to more than {} values")
        if text > self.text_bytes:
            raise self.exceeded("text_bytes", "it comes to more than {} characters")


def _variable(name: str) -> str:
    return f"STOKER_MAX_{name.upper()}"
