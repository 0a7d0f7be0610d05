"""Sorts one template's resources by their dependencies, and finds cycles."""

from collections.abc import Iterable, Mapping


def sort(dependencies: Mapping[str, Iterable[str]]) -> tuple[list[str], list[list[str]]]:
    """Return the names in dependency order, and the cycles.

    No two cycles share a name. A cycle's last name repeats its first.
    """
    order: list[str] = []
    cycles: list[list[str]] = []
    seen: set[str] = set()
    for start, first in dependencies.items():
        if start in seen:
            continue
        seen.add(start)
        stack, depths, reported = [(start, iter(first))], {start: 0}, -1
        while stack:
            name, remaining = stack[-1]
            for other in remaining:
                if other not in seen:
                    seen.add(other)
                    depths[other] = len(stack)
                    stack.append((other, iter(dependencies[other])))
                    break
                if depths.get(other, -1) > reported:
                    cycles.append([*(ancestor for ancestor, _ in stack[depths[other] :]), other])
                    reported = len(stack) - 1
            else:
                stack.pop()
                del depths[name]
                reported = min(reported, len(stack) - 1)
                order.append(name)
    return order, cycles
