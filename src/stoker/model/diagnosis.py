"""The result of `stoker doctor`. It holds no secret, so that it can go into a bug report."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from stoker.model.values import Value

Status: TypeAlias = Literal["ok", "note", "warning", "error"]


@dataclass(frozen=True, slots=True)
class Finding:
    section: str
    subject: str
    status: Status
    """A note limits which templates work. An error means that Stoker will not work."""
    message: str
    remedy: str | None = None
    details: dict[str, Value] = field(default_factory=dict)
    """The message's facts, for programs."""


@dataclass(frozen=True, slots=True)
class Diagnosis:
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return all(finding.status != "error" for finding in self.findings)
