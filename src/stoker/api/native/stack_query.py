"""Applies the query of `GET /stacks`: its filters, its order, its marker and its count."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

from stoker.api.http import UserCall
from stoker.api.native.paging import is_ascending, lost_marker, matches, matches_state, page
from stoker.model.values import Value
from stoker.service import stack_listing, stack_refs
from stoker.service.stack_refs import StackRef

_SORT_KEYS: dict[str, Callable[[StackRef], Value]] = {
    "stack_name": lambda ref: ref.name,
    "stack_status": lambda ref: ref.subject.status,
    "creation_time": lambda ref: ref.subject.created_at,
    "updated_time": lambda ref: ref.subject.updated_at or 0,
}
_CHANGING_KEYS = ("stack_status", "updated_time")
_FILTERS: dict[tuple[str, ...], Callable[[StackRef], Value]] = {
    ("id",): lambda ref: ref.id,
    ("name", "stack_name"): lambda ref: ref.name,
    ("action", "stack_action"): lambda ref: ref.subject.action,
    ("stack_status_reason",): lambda ref: ref.reason,
    ("tenant",): lambda ref: ref.project_id,
    ("username", "stack_owner"): lambda ref: ref.stack.owner,
    ("owner_id", "parent"): lambda ref: ref.parent_id,
}
_TAG_TESTS: dict[str, Callable[[set[str], set[str]], bool]] = {
    "tags": lambda given, tags: given <= tags,
    "tags_any": lambda given, tags: not given.isdisjoint(tags),
    "not_tags": lambda given, tags: not given <= tags,
    "not_tags_any": lambda given, tags: given.isdisjoint(tags),
}
_STATE_FILTERS = ("status", "stack_status")
_FILTER_NAMES = (*chain(*_FILTERS), *_TAG_TESTS, *_STATE_FILTERS)


def page_of_stacks(call: UserCall) -> list[StackRef]:
    query = call.request.query
    keys = [key for key in query.all("sort_keys") if key in _SORT_KEYS]
    listing, wanted, marker = _listing(call), filters_of(call), _marker(call, keys)
    # The state can sort only root stacks, and only by one of these keys.
    by_name = keys == ["stack_name"]
    only_roots = not query.flag("show_nested") and not (marker and marker.holder)
    if not keys or (only_roots and (by_name or keys == ["creation_time"])):
        found = listing(by_name=by_name, descending=not is_ascending(query), after=marker)
        return list(islice(filter(wanted, found), query.count("limit")))
    refs = list(listing(after=marker))
    if marker:  # It is sorted with the others, even if it is deleted.
        earlier = list(listing(after=marker, descending=True))
        refs = [*reversed(earlier), marker, *refs]
    return page(query, refs, lambda ref: ref.id, _SORT_KEYS, query.get("marker"), wanted)


def count(call: UserCall) -> int:
    query = call.request.query
    if query.flag("show_nested") or query.all(*_FILTER_NAMES):
        return sum(map(filters_of(call), _listing(call)()))
    return stack_listing.count(
        call.app, call.caller, deleted=query.flag("show_deleted"), without_tags=_hidden_tags(call)
    )


def _listing(call: UserCall) -> Callable[..., Iterator[StackRef]]:
    query = call.request.query
    deleted, nested = query.flag("show_deleted"), query.flag("show_nested")
    listing = partial(stack_listing.listing, call.app, call.caller, deleted=deleted, nested=nested)
    if nested:
        return listing
    return partial(listing, id=_only(query.all("id")), name=_only(query.all("name", "stack_name")))


def _marker(call: UserCall, sort_keys: list[str]) -> StackRef | None:
    """As in Heat, a stack that is deleted or fails the filters still marks its place."""
    query = call.request.query
    if not (id := query.get("marker")):
        return None
    if ref := stack_refs.by_id(call.app, call.caller, id):
        # Deleting a stack changes its status and its time of update, and so its place.
        is_gone = ref.stack.deleted_at and not query.flag("show_deleted")
        lost_keys = [key for key in sort_keys if is_gone and key in _CHANGING_KEYS]
    elif ref := stack_listing.deleted_nested(call.app, call.caller, id):
        lost_keys = sort_keys
    else:
        raise lost_marker(id)
    if lost_keys:
        raise lost_marker(id, f"was deleted, so its place in order of {lost_keys[0]} is not known")
    return ref


def _hidden_tags(call: UserCall) -> frozenset[str]:
    return frozenset() if call.request.query.flag("show_hidden") else call.app.settings.hidden_tags


def filters_of(call: UserCall) -> Callable[[StackRef], bool]:
    query = call.request.query
    hidden = _hidden_tags(call)
    filters = [(query.all(*names), value) for names, value in _FILTERS.items()]
    states = query.all(*_STATE_FILTERS)
    tag_tests = [
        (set(given.split(",")), test)
        for name, test in _TAG_TESTS.items()
        if (given := query.get(name))
    ]

    def wanted(ref: StackRef) -> bool:
        tags = set(ref.tags)
        return (
            hidden.isdisjoint(ref.stack.tags)
            and matches_state(states, ref.subject.state)
            and all(matches(given, value(ref)) for given, value in filters)
            and all(test(given, tags) for given, test in tag_tests)
        )

    return wanted


def _only(values: list[str]) -> str | None:
    return values[0] if len(values) == 1 else None
