"""The data classes of lifecycle cases. Each module in cases/ lists its cases in CASES."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import yaml


@dataclass(frozen=True)
class Change:
    """One update, made to the case's full template."""

    name: str
    patch: str
    """By resource: some properties, or a whole definition with its type. A null removes."""
    replaces: str = ""
    """The resources that get a new physical ID, separated by spaces.

    All others must keep their IDs.
    """
    expect: Mapping[str, object] = field(default_factory=dict)
    """As in `Case`."""
    keeps: Sequence[str] = ()
    """Attributes that have to read the same before and after."""
    on_lab: bool = True
    signals: Mapping[str, Mapping] = field(default_factory=dict)
    """Signals to send first, each by the attribute that has its temporary URL."""


@dataclass(frozen=True)
class OutsideChange:
    """A request sent outside Stoker. `<name>` stands for that resource's ID."""

    noticed: str
    """The resource that `drift` has to name."""
    service: str
    method: str
    path: str
    """From the service's versioned root, such as `/ports/<port>`."""
    body: Mapping | None = None
    microversion: str | None = None


@dataclass(frozen=True)
class Case:
    """A stack of several types. In its text, UNIQUE stands for a word that no other run has."""

    name: str
    minimal: str
    """The `resources` of a HOT template, with only what is required."""
    full: str = ""
    """A patch that sets as many properties as possible."""
    expect: Mapping[str, object] = field(default_factory=dict)
    """In the full stack, by `resource.attribute.path`: a value, or a test of the value."""
    changes: Sequence[Change] = ()
    outside_changes: Sequence[OutsideChange] = ()
    user: str = "lab"
    """Or `lab-admin`."""
    on_lab: bool = True
    optional: bool = False
    """On the lab it is marked `full`, because it is slow or needs an optional service."""
    files: Mapping[str, str] = field(default_factory=dict)
    pending_reply: bytes | None = None
    """Text of a refusal that a real service may give while it is busy, and that Stoker retries."""
    prepare: Callable | None = None
    """Called with the sandbox before anything is made."""

    def resources(self, *patches):
        resources = yaml.safe_load(self.minimal)
        for patch in patches:
            _merge(resources, yaml.safe_load(patch) or {})
        return resources


def _merge(resources, patch):
    for name, change in patch.items():
        if change is None:
            del resources[name]
        elif "::" in str(change.get("type")):
            resources[name] = change
        else:
            merged = resources[name].get("properties", {}) | change
            resources[name]["properties"] = {k: v for k, v in merged.items() if v is not None}
