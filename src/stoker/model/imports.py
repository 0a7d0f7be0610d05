"""The objects that an import is asked to take from the cloud, and what it makes of them."""

from dataclasses import dataclass, field

from stoker.model.diagnostics import Diagnostic


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportSelection:
    """Exactly one field is given."""

    project: str | None = None
    """The name or ID of the credentials' own project."""
    tag: str | None = None
    """`key=value` also selects by metadata."""
    server: str | None = None
    """A name or ID. The objects that only this server uses are selected too."""
    tofu_state: str | None = None
    """The path of an OpenTofu or Terraform state file."""


@dataclass(frozen=True, slots=True)
class ImportedResource:
    name: str
    type: str
    id: str


@dataclass(frozen=True, slots=True, order=True)
class LeftOut:
    """An object that the selection covers, and that the stack does not get."""

    reason: str
    kind: str
    name: str
    id: str


@dataclass(slots=True)
class Import:
    stack: str
    template: str
    """The path of the template file."""
    environment: str
    resources: list[ImportedResource] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[Diagnostic] = field(default_factory=list)
    """Warnings, such as the settings that could not be read or expressed."""
    tofu_addresses: list[str] = field(default_factory=list)
    """The addresses that the other tool has to remove from its state."""
