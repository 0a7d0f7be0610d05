"""Checks that the caller has agreed to each loss of data in a plan."""

import glob
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from stoker.engine.identity import ancestors
from stoker.model.errors import Refused
from stoker.model.plan import Change
from stoker.model.shell import shell_option

_MOST_SHOWN = 10


class Consent:
    """A pattern covers each resource whose path it matches, and everything inside that resource."""

    def __init__(self, everything: bool, patterns: Sequence[str]) -> None:
        self._everything = everything
        # Read as a sequence, "web/*" would include the pattern "*".
        self._patterns = {patterns} if isinstance(patterns, str) else set(patterns)

    def require(self, changes: Iterable[Change]) -> None:
        losing = dict.fromkeys(change.resource for change in changes if change.needs_consent)
        paths = [path for path in losing if not self._covers(path)]
        if not paths:
            return
        shown, hidden = paths[:_MOST_SHOWN], len(paths[_MOST_SHOWN:])
        more = f" and {hidden} more" if hidden else ""
        example = shell_option("--allow-data-loss-of", glob.escape(paths[0]))
        raise Refused(
            f"This would lose the data of {', '.join(shown)}{more}.",
            hint=f"If that is intended, give a path or a pattern for each, as in {example}, "
            "or add --allow-data-loss to accept every loss.",
        )

    def _covers(self, path: str) -> bool:
        names = [name for name in (path, *ancestors(path)) if name]
        if self._everything or not self._patterns.isdisjoint(names):
            return True
        return any(fnmatchcase(name, pattern) for name in names for pattern in self._patterns)
