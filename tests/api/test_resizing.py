"""Magnum's resize, which names the nodes to remove by their servers' IDs."""

import json

import pytest

from tests.api.service import eventually
from tests.support.groups import files, nodes


def texts(trouble):
    return {name: json.dumps(template) for name, template in files(trouble).items()}


def by_member(api, stack, name):
    listed = api.get(f"{stack}/resources?nested_depth=2")["resources"]
    return {each["parent_resource"]: each for each in listed if each["resource_name"] == name}


def servers(api, stack):
    found = by_member(api, stack, "server")
    return {member: each["physical_resource_id"] for member, each in found.items()}


@pytest.mark.parametrize(("trouble", "state"), [("booting", "IN_PROGRESS"), ("failed", "FAILED")])
def test_an_unfinished_node_is_removed_by_its_servers_id(api, trouble, state):
    stack = api.begin(nodes(3), files=texts(trouble))

    def boots():
        return {n: each["resource_status"] for n, each in by_member(api, stack, "boot").items()}

    done = "CREATE_COMPLETE"
    eventually(lambda: boots() == {"0": done, "1": f"CREATE_{state}", "2": done})
    before = servers(api, stack)
    api.update(stack, nodes(2, before.pop("1")), files=texts(trouble))
    assert servers(api, stack) == before


def test_an_id_that_matches_nothing_deletes_no_node(api):
    stack = api.create(nodes(2), files=texts(None))
    before = servers(api, stack)
    shown = api.update(stack, nodes(1, "no-such-server"), "UPDATE_FAILED", files=texts(None))
    assert "matches no member" in shown["stack_status_reason"]
    assert servers(api, stack) == before
