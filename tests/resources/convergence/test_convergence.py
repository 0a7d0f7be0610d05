"""An update from A to B leaves the cloud as creating B would, or the plan refuses it.

For each property of each type, a resource goes from unset to set, to another value and back. After
each step the cloud is compared with a fresh create. values.yaml says how to help the generator.
"""

import random

import pytest
import yaml

from stoker.resources import catalogue
from stoker.resources.registry import Retired
from tests.resources.convergence.clouds import FreshCreates
from tests.resources.convergence.runs import on_lab, on_sandbox
from tests.resources.convergence.snapshots import snapshot
from tests.resources.convergence.templates import settings
from tests.resources.convergence.values import TABLES, listed
from tests.resources.convergence.walks import SEED, groups_of
from tests.resources.lifecycle.all_cases import THOROUGH

TYPES = {
    name: type
    for name in catalogue().names()
    if catalogue().is_built(name) and not isinstance(type := catalogue().get(name), Retired)
}


def properties_of(type):
    """An old name is left out, because a type receives only the new name."""
    return [
        name
        for name, schema in type.schema.properties.items()
        if not schema.renamed_to and not listed("untested", type.name, name)
    ]


@pytest.fixture
def seeded(monkeypatch):
    """Every run draws the same IDs, marks and secrets. The lab needs new ones each time."""
    random.seed(SEED)
    random_bytes = random.Random(SEED).randbytes
    monkeypatch.setattr("os.urandom", random_bytes)
    monkeypatch.setattr("random._urandom", random_bytes)  # The source of the `secrets` module.
    yield
    random.seed()


@pytest.mark.usefixtures("seeded")
@pytest.mark.parametrize("name", [name for name in TYPES if properties_of(TYPES[name])])
def test_on_the_sandbox(name, record_property):
    """Properties share a walk for speed. With STOKER_TEST_THOROUGH, each has its own."""
    type, fresh = TYPES[name], FreshCreates()
    names = properties_of(type)
    groups = [[each] for each in names] if THOROUGH else groups_of(type, names)
    check([each for group in groups for each in on_sandbox(type, group, fresh)], record_property)


def check(results, record_property):
    for result in results:
        record_property("walk", result.summary())
    if problems := [problem for result in results for problem in result.problems]:
        pytest.fail("\n".join(problems), pytrace=False)


@pytest.mark.parametrize("name", ["trial-port-{}", "trial-vm-{}-port-0a1b2c-0"])
def test_a_mark_that_starts_with_hex_digits_is_masked_like_any_other(name):
    one, other = ({"name": name.format(mark)} for mark in ("abc234gayw69", "zyxwvugayw69"))
    assert snapshot(one, {}, "") == snapshot(other, {}, "")


def test_values_yaml_names_only_real_properties():
    for table in ("values", "siblings", "as_admin", "untested", "not_on_lab"):
        for types, entries in TABLES[table].items():
            owners = TYPES.values() if types == "*" else [TYPES[name] for name in types.split()]
            known = {"*"}.union(*(type.schema.properties for type in owners))
            assert set(" ".join(entries).split()) <= known, types


def lab_properties(type, change):
    """The type's properties whose change is an "update" in place, or those that "replace"."""
    return [
        name
        for name in properties_of(type)
        if type.schema.properties[name].update == (change == "update")
        if not listed("not_on_lab", type.name, name)
    ]


LAB_RUNS = [
    (name, change)
    for change in ("update", "replace")
    for name, type in TYPES.items()
    if type.service and lab_properties(type, change)
    if any(setting.case.on_lab for setting in settings()[name])
]


@pytest.mark.lab
@pytest.mark.full
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("name", "change"), LAB_RUNS if THOROUGH else [("OS::Neutron::Subnet", "update")]
)
def test_on_the_lab(name, change, lab_clouds, record_property):
    """The lab is slow, so it tests several properties at a time."""
    type, fresh = TYPES[name], FreshCreates()
    accounts = yaml.safe_load(lab_clouds.read_text())["clouds"]
    groups = groups_of(type, lab_properties(type, change))
    walks = [result.walk for group in groups for result in on_sandbox(type, group, fresh)]
    check([on_lab(walk, accounts[walk.setting.case.user]) for walk in walks], record_property)
