"""What a rehearsal on a copy reads, what it leaves alone, and what it says that it lacks."""

import json
import re
from contextlib import closing
from dataclasses import replace

import pytest

from stoker.cloud import connect
from stoker.model.stack_writer import JournalEntry
from stoker.rehearsal.live.copy_simulator import CopySimulator
from stoker.sandbox import Fault
from stoker.stacks import Refused, Stacks
from stoker.store import codec
from tests.rehearsal.comparing import compare, rehearse
from tests.rehearsal.updates import NETWORK, SERVER, SIGNALS, STORAGE, port
from tests.support.world import World, attr, hot, ref, resource

ALWAYS = {"times": float("inf")}
LAN = {name: NETWORK[name] for name in ("net", "subnet")}


def errors(rehearsal):
    return " ".join(found.message for found in rehearsal.diagnostics if found.severity == "error")


def losses(rehearsal):
    return {(loss.resource, loss.kind) for loss in rehearsal.undo.losses}


def test_only_reads_are_sent_while_another_run_has_the_lock(world):
    world.up(hot(NETWORK | SERVER))
    [stack] = world.store.stacks()
    objects, sent = world.sandbox.inventory(), len(world.sandbox.requests)
    instances = [codec.encode(instance) for instance in world.store.instances(stack.id)]
    with world.store.lock(stack.project_id, stack.region, stack.name):
        rehearsal = rehearse(world, hot({}))
    assert rehearsal.ok and {("disk", "data"), ("address", "address")} <= losses(rehearsal)
    assert {request.method for request in list(world.sandbox.requests)[sent:]} <= {"GET", "HEAD"}
    assert world.sandbox.inventory() == objects
    assert [codec.encode(instance) for instance in world.store.instances(stack.id)] == instances


@pytest.mark.parametrize("listener", [None, "https://stoker.example.com:8004"])
def test_the_sandbox_gets_no_real_url_key_trust_or_mark(world, monkeypatch, listener):
    world.sandbox.move_to("https://cloud.example.com")
    if listener:
        world.stacks.set_guest_url(listener)
    signed = {"signed": resource("AWS::CloudFormation::WaitConditionHandle")}
    agent = {"user_data_format": "SOFTWARE_CONFIG", "software_config_transport": "POLL_SERVER_CFN"}
    signed["polling"] = resource(
        "OS::Nova::Server",
        image="cirros",
        flavor="m1.tiny",
        networks=[{"network": "private"}],
        **agent,
    )
    template = hot(LAN | SIGNALS | STORAGE | signed, {"url": ref("signed")})
    world.up(template)
    [stack] = world.store.stacks()
    with world.store.lock(stack.project_id, stack.region, stack.name) as writer:
        detail = replace(world.store.detail(stack.id), extras={"trust": {"id": "the-trust"}})
        writer.commit(JournalEntry(stack, detail=detail))

    def stored(store):
        records = [store.stack(stack.id), store.detail(stack.id), *store.instances(stack.id)]
        return "".join(map(codec.encode, [*records, *store.list_documents(stack.project_id)]))

    copies, build = [], CopySimulator.of

    async def recording(copy):
        simulator = await build(copy)
        objects = simulator.workspace.sandbox.inventory(with_seed=True)
        headers = [container["headers"] for container in objects["container"]]
        copies.append(stored(simulator.workspace.store) + str(headers))
        return simulator

    monkeypatch.setattr(CopySimulator, "of", recording)
    rehearsal = rehearse(world, template)
    assert rehearsal.ok and not rehearsal.change.plan.has_changes
    assert rehearsal.change.plan.drift == []
    keys = re.findall(r'(?:"key":"|"secret":"|_sig=|&Signature=)([\w%]{20,})', stored(world.store))
    assert len(keys) >= 3
    for real in (*keys, "example.com", "the-trust", stack.mark_id):
        assert real in stored(world.store)
        assert re.findall(f".{{0,60}}{re.escape(real)}.{{0,30}}", copies[0]) == []


def test_a_new_stack_is_created_among_the_real_networks(world):
    world.up(
        hot(
            {
                "held": resource(
                    "OS::Neutron::Port", network="private", fixed_ips=[{"ip_address": "10.0.0.9"}]
                )
            }
        )
    )

    def new_stack(address):
        nic = resource("OS::Neutron::Port", network="private", fixed_ips=[{"ip_address": address}])
        return rehearse(world, hot({"nic": nic}), name="other")

    free, held = new_stack("10.0.0.8"), new_stack("10.0.0.9")
    assert free.ok and free.change.plan.new and free.assumed == []
    assert (free.undo.command, free.undo.possible) == ("down", True)
    assert not held.ok and "already allocated" in held.change.outcome.failures[0].message
    assert [stack.stack_name for stack in world.stacks.list()] == ["demo"]


def test_a_name_that_another_state_has_is_refused(world):
    world.up(hot(LAN))
    world.stacks = Stacks("sqlite://", sandbox=world.sandbox)
    assert "second copy" in errors(rehearse(world, hot(LAN)))


@pytest.mark.parametrize(
    ("trait", "definition"),
    [
        ("no_port_security", port(port_security_enabled=False)),
        ("train", resource("OS::Neutron::Net", value_specs={"qinq": True})),
        (
            "no_web_download",
            resource(
                "OS::Glance::WebImage",
                location="http://x.invalid/a",
                disk_format="raw",
                container_format="bare",
            ),
        ),
        ("no_temp_urls", resource("OS::Heat::WaitConditionHandle")),
    ],
)
def test_the_copy_lacks_what_the_cloud_lacks(world, trait, definition):
    world.sandbox.assume("trait", trait)
    world.up(hot(LAN))
    assert compare(world, hot(LAN | {"new": definition}))[1] != "ok"


def test_the_copy_has_the_clouds_microversions_region_and_project(world, monkeypatch):
    world.sandbox.assume("trait", "train")
    seen, build = [], CopySimulator.of

    async def facts(cloud):
        return await cloud.version("compute"), cloud.project_id, cloud.user_id, cloud.region

    async def recording(copy):
        simulator = await build(copy)
        seen.append(await facts(await simulator.workspace.connect()))
        return simulator

    monkeypatch.setattr(CopySimulator, "of", recording)
    rehearse(world, hot({}))
    real = world.run(connect(world.sandbox.credentials(), transport=world.sandbox))
    assert seen == [world.run(facts(real))] and seen[0][0] == "2.79"


def test_a_quota_that_the_plan_does_not_count_stops_the_rehearsal(world):
    world.up(hot(LAN))
    [stack] = world.store.stacks()
    path, limit = f"/v3/os-quota-sets/{stack.project_id}", {"per_volume_gigabytes": 5}
    world.sandbox.call("block-storage", "PUT", path, {"quota_set": limit}, cloud="lab-admin")
    assert compare(world, hot(LAN | {"disk": resource("OS::Cinder::Volume", size=6)}))[1] == [
        "disk"
    ]


def test_a_kind_that_cannot_be_listed_is_named_and_is_not_taken_for_deleted(world):
    lb = resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet"))
    world.up(hot(LAN | {"lb": lb}))
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/loadbalancers", status=403, **ALWAYS)
    assert rehearse(world, hot(LAN | {"lb": lb})).change.plan.changes == []
    lb["properties"]["name"] = "renamed"
    rehearsal = rehearse(world, hot(LAN | {"lb": lb, "new": port()}))
    assert rehearsal.ok and "load balancer" in rehearsal.not_copied
    assert rehearsal.not_rehearsed == ["lb"]


def test_a_project_whose_ports_cannot_be_listed_is_not_rehearsed(world):
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/ports", status=403, **ALWAYS)
    with pytest.raises(Refused, match="its ports cannot be listed"):
        rehearse(world, hot(LAN))


def test_a_service_that_is_never_copied_keeps_its_objects_and_attributes(world):
    queue = resource("OS::Zaqar::Queue", name="jobs")
    net = resource("OS::Neutron::Net", name=attr("queue", "href"))
    world.up(hot({"queue": queue, "net": net}))
    rehearsal = rehearse(world, hot({"queue": queue, "net": net, "new": port()}))
    assert [change.resource for change in rehearsal.change.plan.changes] == ["new"]
    assert rehearsal.ok and any("Zaqar" in kind for kind in rehearsal.not_copied)


def test_the_port_of_a_load_balancer_that_was_not_copied_goes_with_it(world):
    world.up(hot(LAN | {"lb": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet"))}))
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/loadbalancers", status=403, **ALWAYS)
    rehearsal = rehearse(world, hot({}))
    assert rehearsal.change.outcome.ok and rehearsal.not_rehearsed == ["lb"]


@pytest.mark.parametrize("foreign_port", [False, True])
def test_a_share_servers_port_goes_with_its_share_network(world, foreign_port):
    place = resource("OS::Manila::ShareNetwork", neutron_subnet=ref("subnet"))
    share = resource("OS::Manila::Share", share_protocol="NFS", size=1, share_network=ref("place"))
    world.up(hot(LAN | {"place": place, "share": share}))
    if foreign_port:
        body = {"port": {"network_id": world.ids()["net"]}}
        world.sandbox.call("network", "POST", "/v2.0/ports", body)
    rehearsal, verdict = compare(world, hot({}))
    assert verdict == ("refused" if foreign_port else "ok")
    assert ("blocked" in errors(rehearsal)) == foreign_port


def test_a_server_that_the_listing_omits_is_not_taken_for_deleted(world):
    world.up(hot(NETWORK | SERVER))
    world.sandbox.assume("trait", "down_cell")
    rehearsal = rehearse(world, hot(NETWORK | SERVER))
    assert "server" in rehearsal.not_copied and rehearsal.change.plan.changes == []


def test_objects_in_another_region_are_left_as_stored(world):
    world.sandbox.assume("region", "RegionTwo")
    inner = {"heat_template_version": "wallaby", "resources": {"net": resource("OS::Neutron::Net")}}
    far = resource(
        "OS::Heat::Stack", context={"region_name": "RegionTwo"}, template=json.dumps(inner)
    )
    world.up(hot({"far": far}))
    assert rehearse(world, hot({"far": far})).change.plan.changes == []
    rehearsal = rehearse(world, hot({}))
    assert rehearsal.not_rehearsed == ["far/net"] and "objects in RegionTwo" in rehearsal.not_copied


def test_a_failure_after_a_loss_of_data_cannot_be_undone(world):
    world.up(hot(NETWORK | SERVER))
    vm = SERVER["vm"] | {"properties": SERVER["vm"]["properties"] | {"image": "U12-i386-cfntools"}}
    bad = port("10.200.0.5")
    late = rehearse(world, hot(NETWORK | SERVER | {"vm": vm, "bad": bad | {"depends_on": "vm"}}))
    early = rehearse(world, hot(NETWORK | SERVER | {"vm": vm | {"depends_on": "bad"}, "bad": bad}))
    assert not late.ok and (late.undo.command, losses(late)) == ("rollback", {("vm", "data")})
    assert not early.ok and early.undo.possible


def test_a_retained_volume_and_a_larger_volume_cannot_be_undone(world):
    disk = resource("OS::Cinder::Volume", size=1) | {"deletion_policy": "Retain"}
    world.up(hot({"disk": disk}))
    assert losses(rehearse(world, hot({}))) == {("disk", "retained_data")}
    undo = rehearse(world, hot({"disk": disk | {"properties": {"size": 2}}})).undo
    assert not undo.possible and "shrink" in undo.refusals[0].message


def test_secrets_are_masked(world):
    hidden = {"address": {"type": "string", "hidden": True}}
    template = hot(LAN | {"new": port({"get_param": "address"})}, parameters=hidden)
    rehearsal = rehearse(world, template, parameters={"address": "10.200.0.77"})
    assert rehearsal.change.outcome.failures and "10.200.0.77" not in repr(rehearsal)


def test_a_server_keeps_its_first_address_whatever_the_order_of_the_ports(world):
    first = resource("OS::Neutron::Port", network="private", depends_on="second")
    nics = [{"port": ref("first")}, {"port": ref("second")}]
    vm = resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=nics)
    named = resource("OS::Neutron::Net", name=attr("vm", "first_address"))
    template = hot(LAN | {"first": first, "second": port(), "vm": vm, "named": named})
    world.up(template)
    assert rehearse(world, template).change.plan.changes == []


def test_a_distributed_routers_and_a_load_balancers_own_ports_block_nothing(world):
    world.up(hot(LAN))
    for fields in (
        {"device_owner": "network:router_centralized_snat"},
        {"name": "octavia-lb-vrrp-1"},
    ):
        body = {"port": {"network_id": world.ids()["net"], **fields}}
        world.sandbox.call("network", "POST", "/v2.0/ports", body, cloud="lab-admin")
    assert rehearse(world, hot({})).ok


def test_an_object_that_is_being_deleted_blocks_nothing():
    with closing(World(delays="realistic")) as world:
        world.up(hot({"disk": resource("OS::Cinder::Volume", size=1)}))
        call, body = world.sandbox.call, {"snapshot": {"volume_id": world.ids()["disk"]}}
        snapshot = call("block-storage", "POST", "/v3/snapshots", body)["snapshot"]
        world.sleep(60)
        assert not rehearse(world, hot({})).ok
        call("block-storage", "DELETE", f"/v3/snapshots/{snapshot['id']}")
        assert rehearse(world, hot({})).ok
