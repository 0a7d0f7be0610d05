"""Removing a named member of a resource group never deletes another member."""

import pytest

from stoker.stacks import TemplateError
from tests.support.groups import files, nodes
from tests.support.world import hot, ref, resource


def members(world):
    return sorted(path[6:] for path in world.ids() if path.count("/") == 1)


def start(world, trouble, **options):
    """Three nodes. Node 1 has its server, and has failed or is still booting."""
    outcome = world.try_up(nodes(3), files=files(trouble, **options), timeout=60)
    assert outcome.ok == (trouble is None)
    return world.ids()


@pytest.mark.parametrize("trouble", ["booting", "failed", None])
@pytest.mark.parametrize("mode", ["append", "update"])
@pytest.mark.parametrize("way", ["server", "stack", "arn", "index", "number"])
def test_the_named_member_goes_and_the_others_stay(world, trouble, mode, way):
    before = start(world, trouble)
    entry = {
        "server": before["group/1/server"],
        "stack": before["group/1"],
        "arn": f"arn:openstack:heat::project:stacks/name/{before['group/1']}",
        "index": "1",
        "number": 1,
    }[way]
    smaller = nodes(2, entry, mode=mode)
    world.up(smaller, files=files(trouble))
    assert members(world) == ["0", "2"]
    assert world.ids()["group/2/server"] == before["group/2/server"]
    assert world.changes(smaller, files=files(trouble)) == {}


def test_an_id_keeps_its_meaning_when_the_list_grows(world):
    ids = start(world, None)
    first, second = ids["group/0/server"], ids["group/1/server"]
    world.up(nodes(2, first, mode="update"), files=files())
    world.up(nodes(1, first, second, mode="update"), files=files())
    assert members(world) == ["2"]


def test_a_member_is_named_by_the_server_that_an_unfinished_update_made(world):
    start(world, None)
    changed = files("failed", flavor="m1.small")
    assert not world.try_up(nodes(3), files=changed, allow_data_loss=True).ok
    world.up(nodes(2, world.ids()["group/1/server"]), files=changed, allow_data_loss=True)
    assert members(world) == ["0", "2"]


def test_a_member_that_was_never_started_is_named_by_its_index(world):
    def batched(*arguments):
        template = nodes(*arguments)
        template["resources"]["group"]["update_policy"] = {"batch_create": {"max_batch_size": 1}}
        return template

    assert not world.try_up(batched(4), files=files("failed")).ok
    world.up(batched(3, "2"), files=files())
    assert members(world) == ["0", "1", "3"]


def test_a_plain_member_that_is_still_being_made_is_named_by_its_id(world):
    def plain(count, *removed):
        member = resource("OS::Heat::TestResource", action_wait_secs={"create": 100})
        policies = [{"resource_list": list(removed)}]
        group = {"count": count, "resource_def": member, "removal_policies": policies}
        return hot({"group": resource("OS::Heat::ResourceGroup", **group)})

    assert not world.try_up(plain(3), timeout=10).ok
    world.up(plain(2, world.ids()["group/1"]))
    assert members(world) == ["0", "2"]


@pytest.mark.parametrize("entry", ["no-such-server", "7"])
def test_an_entry_that_matches_nothing_costs_no_healthy_member(world, entry):
    before = start(world, None)
    with pytest.raises(TemplateError, match=f"'{entry}', which matches no member.* member 2"):
        world.try_up(nodes(2, entry), files=files())
    assert world.ids() == before


def test_an_id_that_every_member_holds_names_none(world):
    link = {"link": {"type": "OS::Neutron::Net", "external_id": {"get_param": "name"}}}
    network = world.up(hot({"n": resource("OS::Neutron::Net")}, {"id": ref("n")}), name="net")["id"]
    shared = {"node.yaml": hot(link, parameters={"name": {"type": "string"}})}
    world.up(nodes(2, name=network), files=shared)
    with pytest.raises(TemplateError, match="matches no member"):
        world.try_up(nodes(1, network, name=network), files=shared)


def test_an_entry_left_from_an_earlier_update_does_not_stop_a_resize(world):
    start(world, None)
    world.up(nodes(3, "long-gone"), files=files())
    world.up(nodes(2, "long-gone", ""), files=files())
    assert members(world) == ["0", "1"]
