"""Finds the items whose address is in a CIDR, without a look at every item."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from stoker.model.values import Value
from stoker.resources.compare import as_range

T = TypeVar("T")


class AddressIndex(Generic[T]):
    def __init__(self, items: Iterable[T], address_of: Callable[[T], Value]) -> None:
        """An item with no address is in no CIDR."""
        self._items = list(items)
        self._sorted = sorted(
            (address.version, address.network_address, position)
            for position, item in enumerate(self._items)
            if (address := as_range(address_of(item)))
        )

    def within(self, cidrs: Iterable[str]) -> list[T]:
        """The items in any of the CIDRs, in their original order."""
        found: set[int] = set()
        for cidr in filter(None, map(as_range, cidrs)):
            start = bisect_left(self._sorted, (cidr.version, cidr[0], 0))
            end = bisect_right(self._sorted, (cidr.version, cidr[-1], len(self._items)))
            found.update(position for _, _, position in self._sorted[start:end])
        return [self._items[position] for position in sorted(found)]
