"""Checks that the caller has agreed to each loss of data in a plan."""

import glob
from collections.abc import Sequence, Set
from fnmatch import fnmatchcase
from typing import Protocol

from stoker.engine.identity import ancestors
from stoker.model.errors import Refused
from stoker.model.plan import Change
from stoker.model.shell import shell_option

_MAX_PATHS_SHOWN = 10


class Consent(Protocol):
    """Each method raises `Refused` for a loss of data that the caller has not agreed to."""

    def require(self, changes: Sequence[Change]) -> None: ...

    def require_for_rollback(self, changes: Sequence[Change], earlier_ids: Set[str | None]) -> None:
        """`earlier_ids` are the objects that existed before the run that is being undone."""


class ExplicitConsent:
    """`--allow-data-loss` and `--allow-data-loss-of`.

    A pattern covers each resource whose path it matches, and everything inside that resource.
    """

    def __init__(self, everything: bool = False, patterns: Sequence[str] = ()) -> None:
        self._everything = everything
        # Read as a sequence, "web/*" would include the pattern "*".
        self._patterns = {patterns} if isinstance(patterns, str) else set(patterns)

    def require(self, changes: Sequence[Change]) -> None:
        losing = dict.fromkeys(change.resource for change in changes if change.needs_consent)
        paths = [path for path in losing if not self._covers(path)]
        if not paths:
            return
        shown, hidden = paths[:_MAX_PATHS_SHOWN], len(paths[_MAX_PATHS_SHOWN:])
        more = f" and {hidden} more" if hidden else ""
        example = shell_option("--allow-data-loss-of", glob.escape(paths[0]))
        raise Refused(
            f"This would lose the data of {', '.join(shown)}{more}.",
            hint=f"If that is intended, give a path or a pattern for each, as in {example}, "
            "or add --allow-data-loss to accept every loss.",
        )

    def require_for_rollback(self, changes: Sequence[Change], earlier_ids: Set[str | None]) -> None:
        self.require([change for change in changes if change.physical_id in earlier_ids])

    def _covers(self, path: str) -> bool:
        names = [name for name in (path, *ancestors(path)) if name]
        if self._everything or not self._patterns.isdisjoint(names):
            return True
        return any(fnmatchcase(name, pattern) for name in names for pattern in self._patterns)


class ImpliedConsent:
    """A request to the API agrees to the losses that Heat would cause, and to no others."""

    def require(self, changes: Sequence[Change]) -> None:
        """Heat never deletes an unchanged resource to make way for another."""
        for change in changes:
            if change.collateral and change.loses_data:
                raise Refused(
                    f"{change.resource} would be deleted and made again, losing its data, only to "
                    f"make way for {', '.join(change.because_of)}. Nothing was changed. To go "
                    "ahead, take it out of the template first, or use "
                    "`stoker up --allow-data-loss`."
                )

    def require_for_rollback(self, changes: Sequence[Change], earlier_ids: Set[str | None]) -> None:
        """Heat undoes one request only, so it keeps the objects of an earlier failed request."""
        paths = sorted(
            change.resource
            for change in changes
            if change.action == "delete" and change.loses_data and change.physical_id in earlier_ids
        )
        if paths:
            raise Refused(
                f"Not rolled back: that would lose the data of {', '.join(paths)}, which an "
                "earlier request made. Update the stack again, or delete it."
            )
        self.require(changes)
