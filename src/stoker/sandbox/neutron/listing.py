"""Listings: filters, sorting, paging and the choice of fields."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.neutron.api import bad_request, malformed
from stoker.sandbox.neutron.collection import NeutronCollection
from stoker.sandbox.neutron.fields import boolean
from stoker.sandbox.tags import TAG_FILTERS
from stoker.sandbox.traits import page_size, page_url

_CONTROLS = frozenset({"fields", "limit", "marker", "page_reverse", "sort_key", "sort_dir"})
_STANDARD = frozenset({"id", "project_id", "tenant_id"})
_REVISED = frozenset({"created_at", "updated_at", "revision_number"})
_INDEXED = ("device_id", "port_id", "name", "mac_address", "network_id", "security_group_id")


def attributes(collection: NeutronCollection) -> set[str]:
    names = {*collection.fields, *collection.initial, *collection.derived, *_STANDARD}
    return names | (_REVISED if collection.revised else set()) | _tags(collection, {"tags"})


def select(request: Request, shown: Json) -> Json:
    """Keep the attributes that `fields` asks for."""
    wanted = [name for name in request.query.get("fields", ()) if name]
    return {name: shown[name] for name in wanted if name in shown} if wanted else shown


def listing(request: Request, collection: NeutronCollection, parent: str | None) -> Json:
    filters = {name: values for name, values in request.query.items() if name not in _CONTROLS}
    known = attributes(collection) | _tags(collection, set(TAG_FILTERS)) | {"changed_since"}
    if unknown := sorted(filters.keys() - known):
        raise malformed(f"{unknown} is invalid attribute for filtering")
    if unknown := sorted(set(request.query.get("sort_key", ())) - known):
        raise malformed(f"{unknown} is invalid attribute for sort_keys")
    items = []
    for row in _candidates(request, collection, filters, parent):
        if collection.visible(request, row):
            shown = collection.show(request, row)
            if all(_matches(shown, name, values) for name, values in filters.items()):
                items.append(shown)
    page, links = _page(request, collection, items)
    body: Json = {collection.plural: [select(request, shown) for shown in page]}
    return body | ({f"{collection.plural}_links": links} if links else {})


def _tags(collection: NeutronCollection, names: set[str]) -> set[str]:
    return names if collection.tagged else set()


def _candidates(
    request: Request,
    collection: NeutronCollection,
    filters: dict[str, list[str]],
    parent: str | None,
) -> list[Row]:
    table = request.world[collection.kind]
    if collection.parent:
        return table.where(**{collection.parent: parent})
    if "id" in filters:
        return [table[id] for id in set(filters["id"]) if id in table]
    for name in _INDEXED:
        if name in filters and name in collection.fields:
            return [row for value in set(filters[name]) for row in table.where(**{name: value})]
    return list(table)


def _matches(shown: Json, name: str, values: list[str]) -> bool:
    if name in TAG_FILTERS:
        return TAG_FILTERS[name](set(",".join(values).split(",")), set(shown["tags"]))
    if name == "changed_since":
        return bool(shown.get("updated_at", "")[:19] >= values[0][:19])
    if name == "fixed_ips":
        return any(_address_matches(fixed, values) for fixed in shown[name])
    actual = shown.get(name)
    if isinstance(actual, bool):
        return actual in map(boolean, values)
    if isinstance(actual, list):
        return any(value in actual for value in values)
    return actual is not None and str(actual) in values


def _address_matches(fixed: Row, values: list[str]) -> bool:
    """A value has the form "subnet_id=ID". Values with the same key are alternatives."""
    met: dict[str, bool] = {}
    for key, _, value in (condition.partition("=") for condition in values):
        hit = (
            value in fixed["ip_address"] if key == "ip_address_substr" else fixed.get(key) == value
        )
        met[key] = met.get(key, False) or hit
    return all(met.values())


def _page(
    request: Request, collection: NeutronCollection, items: list[Json]
) -> tuple[list[Json], list[Json]]:
    limit = request.param("limit") or "0"
    if not limit.isdecimal():
        raise bad_request("limit", f"Limit must be an integer 0 or greater and not '{limit}'")
    size = page_size(request, int(limit))
    marker = request.param("marker") if size else None
    if marker and not any(shown["id"] == marker for shown in items):
        items.append(collection.show(request, collection.find(request, marker)))
    _sort(request, items)
    backwards = boolean(request.param("page_reverse", "false"))
    if not size:
        return items, []
    if backwards:
        items.reverse()
    start = [shown["id"] for shown in items].index(marker) + 1 if marker else 0
    page = items[start : start + size][:: -1 if backwards else 1]
    if not page:
        return page, []
    kept = {k: v for k, v in request.query.items() if k not in ("marker", "page_reverse")}
    base = f"{page_url(request)}?{urlencode(kept, doseq=True)}&marker="
    links = []
    if len(page) == size or backwards:
        links.append({"rel": "next", "href": base + page[-1]["id"]})
    if len(page) == size or not backwards:
        links.append({"rel": "previous", "href": base + page[0]["id"] + "&page_reverse=True"})
    return page, links


def _sort(request: Request, items: list[Json]) -> None:
    keys, directions = request.query.get("sort_key", []), request.query.get("sort_dir", [])
    if len(keys) != len(directions):
        raise malformed("The number of sort_keys and sort_dirs must be same")
    for key, direction in [("id", "asc"), *reversed(list(zip(keys, directions, strict=True)))]:
        items.sort(key=_by(key), reverse=direction == "desc")


def _by(key: str) -> Callable[[Json], tuple[bool, Any]]:
    def order(shown: Json) -> tuple[bool, Any]:
        value = shown.get(key)
        return value is not None, value if isinstance(value, int) else str(value)

    return order
