"""An imported stack keeps its addresses, and its plans say what a replacement would lose."""

import pytest

from stoker.stacks import TemplateError
from tests.support.world import hot, resource


def addresses(project):
    ports = [
        (port["id"], port["mac_address"], port["fixed_ips"], port["device_owner"])
        for port in project.get("/ports")
    ]
    bound = [(ip["floating_ip_address"], ip["port_id"]) for ip in project.get("/floatingips")]
    return sorted(ports), sorted(bound)


@pytest.fixture
def web(project):
    """A server whose port Nova created."""
    subnet = project.subnet(name="shop")
    project.router(subnet)
    server = project.server("web", subnet)
    project.floating_ip(project.ports_of(server)[0]["id"])
    project.take()
    return server


def test_addresses_outlast_updates_and_the_replacement_of_their_server(project, web):
    before, resources = addresses(project), project.template["resources"]
    resources["web_port"]["properties"] |= {"name": "front", "security_groups": []}
    resources["web_port"]["properties"]["fixed_ips"] = [{"subnet": {"get_resource": "shop_subnet"}}]
    project.world.up(**project.edited())
    resources["web"]["properties"]["key_name"] = "default"
    [change] = project.world.plan(**project.edited()).changes
    assert (change.action, change.replacement) == ("replace", "delete-first")
    assert "will lack" in change.note and "user data" in change.note
    assert "new_address" not in change.harms
    project.world.up(**project.edited(), allow_data_loss=True)
    assert project.world.ids()["web"] != web["id"]
    assert addresses(project) == before
    [change] = project.world.plan(**project.edited(), replace=["web"]).changes
    assert (change.replacement, "lack" in change.note) == ("hand-over", False)


def test_a_rebuild_says_what_it_may_lose(project, web):
    project.world.sandbox.assume("image", "debian")
    project.environment["parameters"]["image"] = "debian"
    [change] = project.world.plan(**project.edited()).changes
    assert change.rebuild and "injected files" in change.note


def test_detaching_a_port_that_nova_created_is_warned_of(project, web):
    project.template["resources"]["web"]["properties"]["networks"] = [{"allocate_network": "none"}]
    warnings = [each.message for each in project.world.plan(**project.edited()).diagnostics]
    assert any("deletes that port when it is detached" in message for message in warnings)


def test_a_server_that_cannot_be_deleted_keeps_its_port(project, web):
    project.world.sandbox.faults.inject(
        "error_before", status=403, method="DELETE", path="/servers/", times=9
    )
    assert not project.world.try_up(**project.edited(), replace=["web"], allow_data_loss=True).ok
    assert len(project.ports_of(web)) == 1


def test_a_deleted_image_is_listed_and_changes_nothing(project):
    image = project.world.sandbox.assume("image", "old")
    project.server("web", imageRef=image)
    project.world.sandbox.call("image", "DELETE", f"/v2/images/{image}", cloud="lab-admin")
    project.take(server="web")
    assert "its image, which no longer exists" in project.lacks("web")
    assert image not in project.text
    project.assert_settled()
    with pytest.raises(TemplateError, match="no image"):
        project.world.plan(project.source, replace=["web"])


def test_down_keeps_the_volumes_that_were_not_imported(project):
    volumes = {
        "root": resource("OS::Cinder::Volume", size=1, image="cirros"),
        "data": resource("OS::Cinder::Volume", size=1),
    }
    project.world.up(hot(volumes), name="other")
    ids = project.world.ids("other")
    root = {"source_type": "volume", "destination_type": "volume", "uuid": ids["root"]}
    root |= {"boot_index": 0, "delete_on_termination": True}
    server = project.server("web", imageRef="", block_device_mapping_v2=[root])
    project.attach(ids["data"], server["id"], delete_on_termination=True)
    project.take(server="web")
    assert "delete_on_termination" not in project.text
    project.assert_settled()
    project.world.down()
    assert [volume["status"] for volume in project.get("/volumes/detail")] == ["available"] * 2
