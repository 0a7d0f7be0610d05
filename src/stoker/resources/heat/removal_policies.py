"""Works out which members a resource group's `removal_policies` name."""

import itertools
from collections.abc import Set
from dataclasses import dataclass

from stoker.model.errors import Refused
from stoker.model.scope import ScopeInput
from stoker.model.values import Secret, Unknown, Value, has_secret, leaves, reveal


@dataclass(frozen=True, slots=True)
class Removal:
    names: set[str]
    """The member names to skip."""
    matches: dict[str, str]
    """The member that each listed ID matched.

    This is the only record once the member is deleted.
    """
    unmatched: list[str]
    """The entries that are new in this update, and that name no member."""

    @classmethod
    def read(cls, given: ScopeInput) -> "Removal":
        listed = _entries(given.properties["removal_policies"])
        earlier = set(given.data.get("removed", ()))
        appending = reveal(given.properties["removal_policies_mode"]) != "update"
        removal = cls(set(earlier) if appending else set(), {}, [])
        if given.before is None:
            removal.names.update(listed)
            return removal

        listed_before = set(_entries(given.before["removal_policies"]))
        # A member that an interrupted run never started has a name, and nothing else.
        numbers = (name for name in map(str, itertools.count()) if name not in earlier)
        known = {*earlier, *given.members, *itertools.islice(numbers, given.data.get("size", 0))}
        references = {str(reveal(past.reference)): name for name, past in given.members.items()}
        references |= given.data.get("removed_by_id", {})
        for entry in listed:
            is_new = entry not in listed_before
            if entry in known:
                removal.names.add(entry)
            elif name := _member(given, references, entry, is_new=is_new):
                removal.names.add(name)
                removal.matches[entry] = name
            elif is_new:
                removal.unmatched.append(entry)
        was_updating = reveal(given.before["removal_policies_mode"]) == "update"
        if was_updating and listed and set(listed) == listed_before:
            # An older state has no record of the members that its IDs stood for.
            removal.names.update(earlier)
        return removal

    @property
    def data(self) -> dict[str, Value]:
        by_id = {"removed_by_id": self.matches} if self.matches else {}
        return {"removed": sorted(self.names), **by_id}

    def refuse_guess(self, given: ScopeInput, staying: Set[str]) -> None:
        """Refuse if a lower count would delete a healthy member instead of an unmatched entry."""
        unnamed = [
            name
            for name, past in given.members.items()
            if past.healthy and name not in staying and name not in self.names
        ]
        if not (self.unmatched and unnamed):
            return
        entries = ", ".join(self.unmatched)
        shown = Secret(entries) if has_secret(given.properties["removal_policies"]) else entries
        raise Refused(
            f"removal_policies lists {shown!r}, which matches no member, so the lower count "
            f"would delete member {', '.join(unnamed)} instead",
            hint="Name the member by its index, or take the entry out to remove the last members.",
        )


def _entries(policies: Value) -> list[str]:
    """An empty comma-delimited parameter gives one empty entry, which names nothing."""
    given = (str(entry) for entry in leaves(policies) if not isinstance(entry, Unknown | None))
    return sorted(set(given) - {""})


def _member(
    given: ScopeInput, references: dict[str, str], entry: str, *, is_new: bool
) -> str | None:
    # A nested stack is known here by its ID, which is how its ARN ends.
    id = entry.rpartition("/")[2]
    if name := references.get(entry) or references.get(id):
        return name
    # An unfinished member's OS::stack_id output is missing or outdated, so search its resources. An
    # entry that an earlier update ignored must not start to remove a member.
    holders = (given.members_holding(entry) or given.members_holding(id)) if is_new else set()
    return next(iter(holders)) if len(holders) == 1 else None
