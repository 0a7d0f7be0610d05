"""Secrets, zones and grants: other people's objects are kept, and secret values are not shown."""

import pytest

from stoker.model.errors import TemplateError
from stoker.sandbox import Fault
from tests.support.world import attr, hot, ref, resource


def keystone(world, method, path, body=None):
    return world.sandbox.call("identity", method, f"/v3{path}", body, cloud="lab-admin")


@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.LATE, Fault.ERROR_BEFORE])
def test_a_lost_reply_never_deletes_a_secret_of_the_same_name(world, fault):
    def add_same_name(payload):
        body = {"name": "tls"} | (
            {"payload": payload, "payload_content_type": "text/plain"} if payload else {}
        )
        return world.sandbox.call("key-manager", "POST", "/v1/secrets", body)["secret_ref"][-36:]

    template = hot({"secret": resource("OS::Barbican::Secret", name="tls", payload="same")})
    theirs = {add_same_name("same"), add_same_name(None)}
    world.sandbox.faults.inject(fault, service="key-manager", method="POST", seconds=30)
    world.up(template)
    theirs.add(add_same_name("same"))
    world.sandbox.land_late_requests()
    world.down()
    assert {each["id"] for each in world.sandbox.inventory()["secret"]} == theirs


def test_payloads_and_passwords_are_not_shown(admin_world):
    resources = {
        "secret": resource("OS::Barbican::Secret", payload="open sesame"),
        "user": resource("OS::Keystone::User", password="open sesame"),
        "copy": resource("OS::Heat::Value", value=attr("secret", "decrypted_payload")),
    }
    shown = [admin_world.plan(hot(resources))]
    admin_world.up(hot(resources))
    resources["copy"]["properties"]["value"] = "plain"
    shown.append(admin_world.plan(hot(resources)))
    assert [each.resource for each in shown[1].changes] == ["copy"]
    assert "sesame" not in repr(shown)


def test_a_foreign_subzone_blocks_its_parent(world):
    world.up(hot({"zone": resource("OS::Designate::Zone", name="a.example.", email="a@b.org")}))
    body = {"name": "b.a.example.", "email": "a@b.org"}
    foreign = world.sandbox.call("dns", "POST", "/v2/zones", body)
    (failure,) = world.try_down().failures
    assert [each.id for each in failure.blockers] == [foreign["id"]]


def test_a_retired_record_leaves_the_other_values_of_its_set(world):
    zone = world.sandbox.call(
        "dns", "POST", "/v2/zones", {"name": "a.example.", "email": "a@b.org"}
    )
    path = f"/v2/zones/{zone['id']}/recordsets"
    body = {"name": "www.a.example.", "type": "A", "records": ["192.0.2.1"]}
    path += "/" + world.sandbox.call("dns", "POST", path, body)["id"]
    given = {"domain": "a.example.", "name": "www", "type": "A", "data": "192.0.2.2"}
    world.up(hot({"record": resource("OS::Designate::Record", **given)}))
    assert sorted(world.sandbox.call("dns", "GET", path)["records"]) == ["192.0.2.1", "192.0.2.2"]
    world.down()
    assert world.sandbox.call("dns", "GET", path)["records"] == ["192.0.2.1"]


def test_a_role_that_was_held_before_is_not_taken_away(admin_world):
    world = admin_world
    before = keystone(world, "GET", "/role_assignments")["role_assignments"]
    roles = [{"role": name, "project": "alt_demo{Default}"} for name in ("member", "manager")]
    world.up(hot({"a": resource("OS::Keystone::UserRoleAssignment", user="alt_demo", roles=roles)}))
    assert len(keystone(world, "GET", "/role_assignments")["role_assignments"]) == len(before) + 1
    world.down()
    assert keystone(world, "GET", "/role_assignments")["role_assignments"] == before


def test_a_domain_does_not_take_a_foreign_user_with_it(admin_world):
    world = admin_world
    world.up(hot({"domain": resource("OS::Keystone::Domain")}))
    body = {"user": {"name": "guest", "domain_id": world.ids()["domain"]}}
    user = keystone(world, "POST", "/users", body)["user"]
    (failure,) = world.try_down().failures
    assert [each.id for each in failure.blockers] == [user["id"]]
    assert keystone(world, "GET", f"/domains/{user['domain_id']}")["domain"]["enabled"]


def test_a_name_in_two_domains_is_ambiguous(admin_world):
    domain = keystone(admin_world, "POST", "/domains", {"domain": {"name": "other"}})["domain"]
    keystone(
        admin_world, "POST", "/projects", {"project": {"name": "demo", "domain_id": domain["id"]}}
    )
    with pytest.raises(TemplateError, match="fits 2 projects"):
        admin_world.plan(hot({"user": resource("OS::Keystone::User", default_project="demo")}))


def test_generated_names_fit_keystone_and_dns(admin_world):
    resources = {
        "p" * 70: resource("OS::Keystone::Project"),
        "zone": resource("OS::Designate::Zone", name="a.example.", email="a@b.org"),
        "r" * 70: resource("OS::Designate::RecordSet", zone=ref("zone"), type="TXT", records=["a"]),
    }
    admin_world.up(hot(resources))
    assert admin_world.drift() == []
