"""Puts the differences into sentences, with equal ones joined and secrets masked."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from stoker.model.scrub import scrub
from stoker.model.values import MASK
from stoker.preview.exposure.changes import Difference, Ports
from stoker.preview.exposure.from_outside import openings_by_host, outside_differences
from stoker.preview.exposure.inside import INTERNETS, InsideComparison
from stoker.preview.forecast import Forecast
from stoker.preview.reach.addresses import ALL_PORTS, with_normal_forms
from stoker.preview.surroundings import MOST_NEIGHBOURS

_MOST_NAMES = 4


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    causes: tuple[str, ...] = ()
    """For an opening to the outside: the paths that may have caused it, the likeliest first."""


def describe_changes(forecast: Forecast, secrets: set[str]) -> list[Sentence]:
    """The openings to the outside come first, and the limits of the comparison last."""
    before, after = forecast.before, forecast.after
    openings = openings_by_host(after)
    inside = InsideComparison(before, after, openings)
    differences = [
        *outside_differences(openings_by_host(before), openings, after),
        *inside.differences(),
    ]
    # An object that is missing from the model looks like a lost connection.
    if doubt := before.doubt or after.doubt:
        differences = [
            one if one.opens else replace(one, doubt=one.doubt or doubt) for one in differences
        ]
    secrets = with_normal_forms(secrets)
    words = _Words(secrets)
    ordered = sorted(_joined(differences), key=_order)
    sentences = [Sentence(words.of(one), one.causes) for one in ordered]
    sentences += map(Sentence, _limits(forecast, is_complete=inside.is_complete))
    masked = (replace(one, text=scrub(one.text, secrets)) for one in sentences)
    return list({sentence.text: sentence for sentence in masked}.values())


def _limits(forecast: Forecast, *, is_complete: bool) -> Iterator[str]:
    after = forecast.after
    reasons = [forecast.before.doubt or after.doubt]
    unknown_before = forecast.before.stack.unknown_ends
    if paths := [path for path in after.stack.unknown_ends if path not in unknown_before]:
        more = f" (and {len(paths) - 1} more)" if paths[1:] else ""
        reasons.append(after.stack.unknown_ends[paths[0]] + more)
    if not forecast.has_all_neighbours:
        reasons.append(f"at most {MOST_NEIGHBOURS} ports outside the stack were read")
    if not is_complete:
        reasons.append("too many servers differ to compare every pair")
    return (f"may change more than is listed: {reason}" for reason in reasons if reason)


def _joined(differences: Iterable[Difference]) -> list[Difference]:
    def rest(one: Difference) -> Hashable:
        return one.opens, one.ports, one.is_from_outside, one.through, bool(one.doubt)

    by_target = _merge(differences, lambda d: (rest(d), d.targets, d.is_from_outside and d.sources))
    return _merge(
        by_target, lambda d: (rest(d), d.sources, d.targets[0] in INTERNETS.values() and d.targets)
    )


def _merge(
    differences: Iterable[Difference], key: Callable[[Difference], Hashable]
) -> list[Difference]:
    groups: dict[Hashable, list[Difference]] = {}
    for difference in differences:
        groups.setdefault(key(difference), []).append(difference)
    return [
        replace(
            group[0],
            sources=_sorted_names(name for one in group for name in one.sources),
            targets=_sorted_names(name for one in group for name in one.targets),
            causes=tuple(dict.fromkeys(cause for one in group for cause in one.causes)),
        )
        for group in groups.values()
    ]


def _sorted_names(names: Iterable[str]) -> tuple[str, ...]:
    """Shorter names come first, so that web/2 precedes web/10."""
    return tuple(sorted(set(names), key=lambda name: (len(name), name)))


def _order(one: Difference) -> tuple[object, ...]:
    is_urgent = one.opens == one.is_from_outside
    ports = one.ports.protocol or "", one.ports.first
    return not is_urgent, not one.opens, one.targets, ports, one.sources, one.through


class _Words:
    def __init__(self, secrets: set[str]) -> None:
        self._secrets = secrets

    def of(self, difference: Difference) -> str:
        verb, rest = self._clause(difference)
        through = f" through {difference.through}" if difference.through else ""
        if difference.doubt:
            return f"may {verb} {rest}{through}: {difference.doubt}"
        return f"{verb}s {rest}{through}"

    def _clause(self, difference: Difference) -> tuple[str, str]:
        sources, targets = _listed(difference.sources), _listed(difference.targets)
        ports, traffic = difference.ports, self._traffic(difference.ports)
        is_internet = targets in INTERNETS.values()
        targets = "the internet" if targets == INTERNETS[4] else targets
        only = f" on {traffic}" if ports.protocol else ""
        is_mutual = difference.sources == difference.targets
        if difference.is_from_outside:
            return "open" if difference.opens else "close", f"{traffic} on {targets} to {sources}"
        if difference.opens and is_internet:
            return "let", f"{sources} reach {targets}{only}"
        if difference.opens:
            ends = f"between {sources}" if is_mutual else f"on {targets} to {sources}"
            return "open", f"{traffic} {ends}"
        if is_mutual:
            return "cut", f"{sources} off from each other{only}"
        is_plain = ports.protocol == "tcp" and ports[1:] != ALL_PORTS and not is_internet
        if is_plain and len(difference.targets) == 1:
            return "cut", f"{sources} off from {targets}:{self._numbers(ports)}"
        return "cut", f"{sources} off from {targets}{only}"

    def _traffic(self, ports: Ports) -> str:
        if ports.protocol is None:
            return "all traffic"
        if ports.protocol.isdecimal():
            return f"protocol {ports.protocol}"
        if ports[1:] != ALL_PORTS:
            return f"{ports.protocol}/{self._numbers(ports)}"
        return f"all {ports.protocol}" if ports.protocol in ("tcp", "udp") else ports.protocol

    def _numbers(self, ports: Ports) -> str:
        """A range that ends next to a hidden port would give that port away."""
        near = {ports.first - 1, ports.first, ports.last, ports.last + 1} - {0, 1}
        if any(str(number) in self._secrets for number in near):
            return MASK
        return str(ports.first) if ports.first == ports.last else f"{ports.first}-{ports.last}"


def _listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]
