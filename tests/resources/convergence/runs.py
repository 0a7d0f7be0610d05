"""Runs a walk, and compares the cloud with a fresh create after each step."""

from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise

from tests.resources.convergence.clouds import PlanRefused, RunFailed, Stack
from tests.resources.convergence.snapshots import differences
from tests.resources.convergence.walks import NoWalk, Walk, joint_walk, single_walk
from tests.resources.lifecycle.all_cases import THOROUGH


@dataclass
class Result:
    walk: Walk | None
    problems: list = field(default_factory=list)
    compared: int = 0
    refusals: list = field(default_factory=list)
    replaced: bool = False

    def summary(self):
        names = " ".join(self.walk.values) if self.walk else ""
        return f"{self.compared} compared, {len(self.refusals)} refused: {names}"


def on_sandbox(type, names, fresh):
    """Walk these properties together. Halve the group if one of them could hide another's fault."""
    if len(names) == 1:
        try:
            return [_on_sandbox(single_walk(type, names[0], fresh), fresh)]
        except NoWalk as error:
            return [Result(None, [f"{names[0]} needs values or a reason in values.yaml: {error}"])]
    walk = joint_walk(type, names)
    if walk and not any(walk.errors(fresh)):
        result = _on_sandbox(walk, fresh)
        hides_updates = result.replaced and type.schema.properties[names[0]].update
        if not (result.refusals or hides_updates):
            return [result]
    half = len(names) // 2
    return on_sandbox(type, names[:half], fresh) + on_sandbox(type, names[half:], fresh)


def _on_sandbox(walk, fresh):
    expected = [fresh.result(walk.setting, each) for each in walk.templates()]
    with closing(Stack(walk.setting)) as stack:
        stack.apply(walk.templates()[0])
        return _run(walk, expected, stack)


def on_lab(walk, account):
    """For a fresh create, only the subject is deleted and created again."""
    with closing(Stack(walk.setting, account)) as stack:
        expected = []
        try:
            for template in reversed(walk.templates()):
                if expected:
                    stack.remove_subject(template)
                expected.insert(0, stack.apply(template))
        except (PlanRefused, RunFailed) as error:
            return Result(walk, [f"only the sandbox can create {list(walk.values)}: {error}"])
        return _run(walk, expected, stack)


def _run(walk, expected, stack):
    """Update a stack that is in the walk's first state through the other states, and back."""
    templates, states, result = walk.templates(), list(walk.states()), Result(walk)
    order = [*range(len(states)), 0]
    if any(each[:1] == [None] and each[-1] is False for each in walk.values.values()):
        order += [1, 0]  # A flag's default is one of its two values, so take out both.
    for before, after in pairwise(order):
        step = ", ".join(
            f"{name}: {states[before].get(name, 'unset')} -> {states[after].get(name, 'unset')}"
            for name in walk.values
        )
        earlier = stack.subject_id()
        try:
            found = differences(stack.apply(templates[after]), expected[after])
        except PlanRefused as error:
            result.refusals.append(f"{step}: {error}")
            stack.remove_subject(templates[after])
            stack.apply(templates[after])
            continue
        except RunFailed as error:
            result.problems.append(f"{step}\n    the update failed: {error}")
            break
        result.compared += 1
        result.replaced |= stack.subject_id() != earlier
        found += [f"drift: {each}" for each in stack.world.drift()] if THOROUGH else []
        if found:
            result.problems.append("\n    ".join([step, *found]))
    return result
