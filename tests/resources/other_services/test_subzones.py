"""Designate does not delete a zone that has subzones."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.world import hot, ref, resource


def zone(name, **properties):
    return resource("OS::Designate::Zone", name=name, email="a@example.org", **properties)


def rename_down_and_up(world):
    for labels in ("", "a.b.", "b.", ""):
        name = f"{labels}{world.name}.example."
        www = {"name": f"www.{name}", "type": "A", "records": ["192.0.2.1"]}
        record = resource("OS::Designate::RecordSet", zone=ref("zone"), **www)
        template = hot({"zone": zone(name), "record": record})
        world.up(template, allow_data_loss=True)
        assert world.changes(template) == {}


def test_a_zone_is_renamed_to_its_own_subzone_and_back(world):
    rename_down_and_up(world)
    assert [each["name"] for each in world.sandbox.inventory()["zone"]] == ["demo.example."]


@pytest.mark.full
@pytest.mark.lab
@pytest.mark.timeout(600)
def test_a_zone_is_renamed_to_its_own_subzone_on_the_lab(lab_world):
    rename_down_and_up(lab_world)


def test_a_new_subzone_leaves_a_parent_that_stays(world):
    world.up(hot({"parent": zone("a.example.")}))
    template = hot({"parent": zone("a.example.", ttl=60), "child": zone("b.a.example.")})
    assert world.changes(template) == {"parent": "update", "child": "create"}


def test_the_plan_refuses_to_delete_the_parent_of_a_zone_that_stays(world):
    child = {"child": zone("b.a.example.")}
    world.up(hot({"parent": zone("a.example."), **child}))
    with pytest.raises(TemplateError, match="child"):
        world.plan(hot(child))
