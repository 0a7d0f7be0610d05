"""What an expression is evaluated against, and what becomes of its mistakes.

A mistake is recorded and its result is Unknown, so that one pass finds them all and none is
reported twice.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.schema import Schema
from stoker.model.values import Unknown, Value, reveal
from stoker.template.document import Mark, position
from stoker.template.issues import OverLimit, TemplateIssue, kind_of, no_such, quote
from stoker.template.limits import Limits

FAILED = Unknown("a mistake is corrected")

_MOST_SEARCHES = 100


class Siblings(Protocol):
    """The other resources of a template. Any answer may be Unknown or Secret, or a StokerError."""

    def reference(self, name: str) -> Value: ...

    def attribute(
        self, name: str, attribute: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        """The value, and the part of the path that is still to be followed into it."""

    def attributes(self, name: str) -> Value: ...


class UnknownSiblings:
    """Siblings of which nothing is known."""

    def reference(self, name: str) -> Value:
        return Unknown(name, is_reference=True)

    def attribute(
        self, name: str, attribute: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        return Unknown(f"{name}.{attribute}"), path

    def attributes(self, name: str) -> Value:
        return Unknown(name)


class Expression:
    __slots__ = ()

    def evaluate(self, run: "Evaluation") -> Value:
        """The result may share parts with other results, so nobody changes it."""
        raise NotImplementedError


@dataclass(slots=True, eq=False)
class Bindings:
    """What the names in one template stand for, in one stack."""

    file: str
    limits: Limits
    parameters: Mapping[str, Value]
    mappings: Mapping[str, Value]
    conditions: Mapping[str, Expression]
    declared: Collection[str]
    """Every resource, whatever its condition."""
    facade: Mapping[str, Value] | Unknown | None
    zones: Value
    read_file: Callable[[str], str]
    warn: Callable[[Diagnostic], None]
    checking: bool
    schemas: dict[str, Schema] = field(default_factory=dict)
    """Of the resources that are present."""
    decided: dict[str, bool | Unknown] = field(default_factory=dict)
    _absent: dict[str, TemplateIssue] = field(default_factory=dict)

    def absence(self, name: str) -> TemplateIssue:
        """Why a resource cannot be referred to."""
        if name in self.declared:
            return TemplateIssue(
                f"the resource {quote(name)} does not exist, as its condition is false",
                "refer to it only under the same condition",
            )
        if name not in self._absent:
            # Each search reads every name, which thousands of mistakes would make quadratic.
            choices = self.declared if len(self._absent) < _MOST_SEARCHES else ()
            self._absent[name] = no_such("resource", name, choices, "add it, or correct the name")
        return self._absent[name]


class Evaluation:
    """One pass over a resource, an output or a condition."""

    __slots__ = (
        "_deciding",
        "bindings",
        "defines_members",
        "doubtful",
        "errors",
        "halted",
        "resource",
        "siblings",
    )

    def __init__(self, bindings: Bindings, siblings: Siblings, resource: str | None = None) -> None:
        self.bindings = bindings
        self.siblings = siblings
        self.resource = resource
        self.errors: list[tuple[TemplateIssue, Diagnostic]] = []
        self.doubtful = False
        """This may never be evaluated in earnest, so only certain mistakes count."""
        self.defines_members = False
        """The values are a group's, and so are evaluated again for each member."""
        self.halted = False
        self._deciding: list[str] = []

    def fail(self, mistake: TemplateIssue, where: Mark | Position, subject: str = "") -> Unknown:
        if mistake.certain or not self.doubtful:
            if isinstance(where, int):
                where = position(self.bindings.file, where)
            self.errors.append((mistake, mistake.at(where, subject, self.resource)))
            self.halted = self.halted or isinstance(mistake, OverLimit)
        return FAILED

    def warn(
        self,
        message: str,
        where: Mark | Position,
        suggestion: str | None,
        dead_end: str | None = None,
    ) -> None:
        if not self.doubtful:
            if isinstance(where, int):
                where = position(self.bindings.file, where)
            about = (message, where, suggestion, self.resource)
            self.bindings.warn(Diagnostic("warning", *about, dead_end=dead_end))

    def soften(self, start: int = 0) -> None:
        """Make warnings of the errors from this one on, where Heat carries on."""
        if not self.halted:
            for _, error in self.errors[start:]:
                self.bindings.warn(replace(error, severity="warning"))
            del self.errors[start:]

    @contextmanager
    def in_doubt(self) -> Iterator[None]:
        before, self.doubtful = self.doubtful, True
        try:
            yield
        finally:
            self.doubtful = before

    def truth(self, condition: Value) -> bool | Unknown:
        """Of a condition's name, or of what a condition function gave."""
        bare = reveal(condition)
        if isinstance(bare, bool | Unknown):
            return bare
        if bare is None:
            return True  # As if there were no condition.
        if not isinstance(bare, str):
            raise TemplateIssue(
                f"a condition must be true, false or a condition's name, not {kind_of(bare)}",
                "compare the value with `equals`",
            )
        if bare in self.bindings.decided:
            return self.bindings.decided[bare]
        if bare not in self.bindings.conditions:
            raise no_such("condition", condition, self.bindings.conditions)
        return self._decide(bare)

    def _decide(self, name: str) -> bool | Unknown:
        if name in self._deciding:
            circle = " -> ".join([*self._deciding[self._deciding.index(name) :], name])
            raise TemplateIssue(
                f"conditions depend on each other: {circle}", "break the circle", certain=True
            )
        if len(self._deciding) > self.bindings.limits.depth:
            raise self.bindings.limits.exceeded("depth", "conditions are nested more than {} deep")
        self._deciding.append(name)
        doubtful, self.doubtful = self.doubtful, False
        try:
            result = reveal(self.bindings.conditions[name].evaluate(self))
        finally:
            self.doubtful = doubtful
            self._deciding.pop()
        if not isinstance(result, bool | Unknown):
            raise TemplateIssue(
                f"the condition {quote(name)} is {kind_of(result)}, not true or false",
                "compare the value with `equals`, or use a boolean parameter",
            )
        truth: bool | Unknown = result
        if truth is not FAILED:
            self.bindings.decided[name] = truth
        return truth
