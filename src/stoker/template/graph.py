"""The order of one template's resources, and the cycles that prevent one."""

from collections.abc import Iterable, Mapping


def sort(dependencies: Mapping[str, Iterable[str]]) -> tuple[list[str], list[list[str]]]:
    """Each name after those that it depends on; and cycles, no two of which share a name.

    A cycle ends with the name that it begins with.
    """
    order: list[str] = []
    cycles: list[list[str]] = []
    seen: set[str] = set()
    for start, first in dependencies.items():
        if start in seen:
            continue
        seen.add(start)
        trail, depths, reported = [(start, iter(first))], {start: 0}, -1
        while trail:
            name, remaining = trail[-1]
            for other in remaining:
                if other not in seen:
                    seen.add(other)
                    depths[other] = len(trail)
                    trail.append((other, iter(dependencies[other])))
                    break
                if depths.get(other, -1) > reported:
                    cycles.append([*(each for each, _ in trail[depths[other] :]), other])
                    reported = len(trail) - 1
            else:
                trail.pop()
                del depths[name]
                reported = min(reported, len(trail) - 1)
                order.append(name)
    return order, cycles
