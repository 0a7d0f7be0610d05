"""Heat's sorting and paging, which every listing shares."""

from collections.abc import Callable, Mapping
from typing import TypeVar
from urllib.parse import urlencode

from stoker.api.http import ApiRequest, QueryParams
from stoker.model.values import Value
from stoker.service.errors import ApiError, bad_request

T = TypeVar("T")


def is_ascending(query: QueryParams) -> bool:
    """Newest first, unless a key or a direction is given."""
    direction = query.get("sort_dir") or ("asc" if query.all("sort_keys") else "desc")
    if direction not in ("asc", "desc"):
        raise ApiError("Invalid", "Unknown sort direction, must be one of: asc, desc")
    return direction == "asc"


def page(
    query: QueryParams,
    oldest_first: list[T],
    id_of: Callable[[T], str],
    keys: Mapping[str, Callable[[T], Value]],
    marker: str | None,
    wanted: Callable[[T], bool] = lambda item: True,
) -> list[T]:
    """Sort, filter and cut a listing. The marker may fail the filter, if its status changed."""
    chosen = [keys[name] for name in query.all("sort_keys") if name in keys]
    items = sorted(oldest_first, key=lambda item: [key(item) for key in chosen])
    if not is_ascending(query):
        items.reverse()
    if marker:
        if marker not in (ids := list(map(id_of, items))):
            raise lost_marker(marker)
        items = items[ids.index(marker) + 1 :]
    return list(filter(wanted, items))[: query.count("limit")]


def lost_marker(marker: str, cause: str = "could not be found") -> ApiError:
    """Heat returns the first page again, so its clients see items twice or never finish."""
    return bad_request(f"The marker ({marker}) {cause}. List again without a marker.")


def next_links(request: ApiRequest, ids: list[str]) -> dict[str, Value]:
    if not ids or len(ids) != request.query.count("limit"):
        return {}
    pairs = [*(pair for pair in request.query.pairs if pair[0] != "marker"), ("marker", ids[-1])]
    path = request.target.partition("?")[0]
    return {"links": [{"rel": "next", "href": f"{request.origin}{path}?{urlencode(pairs)}"}]}


def matches_state(wanted: list[str], state: str) -> bool:
    """Each filter is a status, such as `FAILED`, or an action and status: `CREATE_FAILED`."""
    return not wanted or any(each.upper() in (state, state.partition("_")[2]) for each in wanted)


def matches(wanted: list[str], value: Value) -> bool:
    return not wanted or value in wanted
