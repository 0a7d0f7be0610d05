"""Changes a map or a list that others also write to, such as metadata or tags.

An update removes only the entries that the template once had. If a type reports other entries as
drift, as for tags and access lists, a repair lists them in its plan and removes them.
"""

from collections.abc import Collection, Iterable, Mapping

from stoker.model.resource import Context
from stoker.model.values import Value


def written(ctx: Context, name: str) -> set[str]:
    """The keys or items that Stoker may have written for a property."""
    return {
        str(entry) for properties in ctx.possible_properties for entry in properties.get(name) or ()
    }


def removable(ctx: Context, name: str, held: Iterable[str]) -> set[str]:
    """The keys or items that may be removed, for a property whose other entries are drift."""
    return set(held) if name in ctx.repairs else written(ctx, name).intersection(held)


def merged_map(
    held: Mapping[str, Value], ours: Collection[str], wanted: Mapping[str, Value]
) -> dict[str, Value]:
    return {key: value for key, value in held.items() if key not in ours} | dict(wanted)


def merged_list(held: Iterable[str], ours: Collection[str], wanted: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*wanted, *(item for item in held if item not in ours)]))


def own_part(held: Mapping[str, Value] | None, keys: Collection[str] | None) -> dict[str, Value]:
    """The cloud's map, without the entries that the template does not name."""
    return {key: value for key, value in (held or {}).items() if key in (keys or ())}
