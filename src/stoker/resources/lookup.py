"""Resolves a name in a template to an ID."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from stoker.model.cloud import Cloud, Collection, Json
from stoker.model.errors import Ambiguous, NotFound
from stoker.model.values import NamedId

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_MOST_LISTED = 10


def is_uuid(text: str) -> bool:
    return _UUID.fullmatch(text) is not None


def owner_of(found: Json) -> str | None:
    """The object's project ID, if the object shows it."""
    keys = ("project_id", "tenant_id", "os-vol-tenant-attr:tenant_id")
    return next((str(found[key]) for key in keys if found.get(key)), None)


@dataclass(frozen=True, slots=True)
class ByName:
    """Finds an object of one collection by its ID, or else by its exact name."""

    noun: str
    collection: Collection
    name_key: str = "name"
    filtered: bool = True
    """The service can filter by name. If not, all objects are listed, and IDs may be any text."""
    prefer_own: bool = False
    """If several objects have the name, choose the project's own, as for the group `default`."""
    colon_prefix: str = ""
    """Goes before a filter that has a colon, if the service reads an operator there."""

    async def __call__(self, cloud: Cloud, name: str) -> str:
        id_key = self.collection.id_key
        if is_uuid(name) and (found := await cloud.get(self.collection, name)):
            id = NamedId(name)
            id.name = str(found.get(self.name_key) or "")
            return id
        query = {self.name_key: self.colon_prefix + name if ":" in name else name}
        listed = await cloud.list(self.collection, query if self.filtered else None)
        if any(candidate[id_key] == name for candidate in listed):
            return name
        named = [candidate for candidate in listed if candidate.get(self.name_key) == name]
        if self.prefer_own:
            named = [
                candidate for candidate in named if owner_of(candidate) == cloud.project_id
            ] or named
        if len(named) == 1:
            return str(named[0][id_key])
        if named:
            ids = ", ".join(sorted(str(candidate[id_key]) for candidate in named)[:_MOST_LISTED])
            raise Ambiguous(
                f"the name {name!r} fits {len(named)} objects of the kind {self.noun}: {ids}",
                hint="Give the ID of the one that you mean.",
            )
        known = await cloud.list(self.collection) if self.filtered else listed
        raise NotFound(
            f"project {cloud.project_name} can see no {self.noun} {name!r}",
            hint=self._suggest(name, known),
        )

    def _suggest(self, name: str, known: Sequence[Json]) -> str | None:
        names = sorted(
            {str(candidate[self.name_key]) for candidate in known if candidate.get(self.name_key)}
        )
        if close := get_close_matches(name, names, n=1):
            return f"Did you mean {close[0]!r}?"
        return f"It can see: {', '.join(names[:_MOST_LISTED])}." if names else None
