"""The catalogue: its schemas, aliases and lookups."""

from importlib import import_module
from pathlib import Path

import pytest

import stoker.resources
from stoker.model.errors import TemplateError
from stoker.resources import catalogue
from tests.support.world import hot, resource


def test_every_schema_and_class_loads():
    types = catalogue()
    assert [types.get(name).name for name in types.names()] == types.names()


def test_every_lookup_and_quota_reader_that_a_family_names_exists():
    home = Path(stoker.resources.__file__).parent
    packages = [file.parent.name for file in home.glob("*/__init__.py")]
    targets = [
        (package, *target.split(":"))
        for package in packages
        for family in [import_module(f"stoker.resources.{package}").FAMILY]
        for target in (*family.lookups.values(), *family.quotas.values())
    ]
    assert ("nova", "lookups", "free_quota") in targets
    for package, module, name in targets:
        assert callable(getattr(import_module(f"stoker.resources.{package}.{module}"), name))


@pytest.mark.parametrize(
    ("alias", "name"),
    [("OS::Quantum::Net", "OS::Neutron::Net"), ("OS::Metering::Alarm", "OS::Aodh::Alarm")],
)
def test_an_alias_is_the_same_type(alias, name):
    assert catalogue().get(alias) is catalogue().get(name)


def test_a_type_that_has_only_a_schema_is_refused_by_name(world):
    devices = [{"id": "a", "interface_name": "eth0"}]
    with pytest.raises(TemplateError, match="OS::Neutron::NetworkGateway, but cannot make one"):
        world.plan(hot({"old": resource("OS::Neutron::NetworkGateway", devices=devices)}))


def test_a_retired_type_warns_and_makes_nothing(world):
    template = hot({"old": resource("OS::Senlin::Cluster", size=3)})
    assert "creates nothing" in " ".join(map(str, world.plan(template).diagnostics))
    world.up(template)
    assert world.sandbox.requests.writes == []


def test_a_misspelt_name_gets_a_suggestion(world):
    with pytest.raises(TemplateError, match=r"no network 'privte'.*Did you mean 'private'"):
        world.plan(hot({"port": resource("OS::Neutron::Port", network="privte")}))


def test_an_ambiguous_name_lists_the_candidates(world):
    twin = world.sandbox.call("network", "POST", "/v2.0/networks", {"network": {"name": "private"}})
    with pytest.raises(TemplateError, match=twin["network"]["id"]):
        world.plan(hot({"port": resource("OS::Neutron::Port", network="private")}))
