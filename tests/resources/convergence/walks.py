"""Generates walks: sequences of templates in which some properties of one resource change."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace

from tests.resources.convergence.templates import Setting, settings
from tests.resources.convergence.values import candidates, listed

SEED = 15
_UNSET = None


@dataclass(frozen=True)
class Walk:
    setting: Setting
    base: dict
    """The subject's other properties."""
    values: dict
    """For each property that changes, its value in each state."""

    def states(self):
        for index in range(max(map(len, self.values.values()))):
            chosen = {name: each[min(index, len(each) - 1)] for name, each in self.values.items()}
            yield {n: value for n, value in (self.base | chosen).items() if value is not _UNSET}

    def templates(self):
        return self.setting.templates(list(self.states()))

    def errors(self, fresh):
        """For each state, the error of a fresh create, or None."""
        results = (fresh.result(self.setting, each) for each in self.templates())
        return (result if isinstance(result, Exception) else None for result in results)


class NoWalk(Exception):
    """A property has fewer than two states that can be created."""


def groups_of(type, names):
    """The properties that can share a walk, in a seeded order.

    A replacement would hide a faulty update, so the two kinds of property never share one.
    """
    groups = defaultdict(list)
    for name in random.Random(SEED).sample(names, len(names)):
        setting, siblings = _settings(type, name)[0], listed("siblings", type.name, name)
        key = (id(setting.resources), setting.subject, setting.case.user, str(siblings))
        groups[key, type.schema.properties[name].update].append(name)
    return list(groups.values())


def joint_walk(type, names):
    """A walk with each property's best values. They may not be valid together."""
    setting = _settings(type, names[0])[0]
    values = {name: _states(type, name, _values(type, name, setting)) for name in names}
    is_whole = all(len(states) > 1 for states in values.values())
    return Walk(setting, _base(type, names[0], setting), values) if is_whole else None


def single_walk(type, name, fresh):
    """Unset, set and another value, as far as a fresh create accepts each."""
    errors = []
    for setting in _settings(type, name):
        values, refused = _values(type, name, setting), []
        while len(states := _states(type, name, values, refused)) > 1:
            walk = Walk(setting, _base(type, name, setting), {name: states})
            failed = [(v, e) for v, e in zip(states, walk.errors(fresh), strict=True) if e]
            if not failed:
                return walk
            if len(failed) == len(states):  # The last value's resources may be the cause.
                failed = failed[-1:]
            errors += [f"{value}: {error}" for value, error in failed]
            refused += [value for value, _ in failed]
    raise NoWalk("; ".join(dict.fromkeys(errors)) or "no values")


def _settings(type, name):
    """The settings to try: the first that has the property, the first without it, the plainest."""
    every = settings()[type.name]
    chosen = [setting for setting in every if name in setting.properties][:1]
    chosen += [setting for setting in every if name not in setting.properties][:1]
    chosen += [] if any(setting is every[0] for setting in chosen) else every[:1]
    if listed("as_admin", type.name, name):
        return [replace(each, case=replace(each.case, user="lab-admin")) for each in chosen]
    return chosen


def _base(type, name, setting):
    return setting.properties | (listed("siblings", type.name, name) or {})


def _values(type, name, setting):
    given = [each.properties[name] for each in settings()[type.name] if name in each.properties]
    values = candidates(type.name, name, type.schema.properties[name], given)
    return [value for value in values if setting.can_refer_to(value)]


def _states(type, name, values, refused=()):
    unset = [] if type.schema.properties[name].required or _UNSET in refused else [_UNSET]
    return unset + [value for value in values if value not in refused][:2]
