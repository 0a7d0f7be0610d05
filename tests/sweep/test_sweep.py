"""Which objects a sweep deletes or keeps, and how it handles failures."""

import asyncio
import json
from collections import Counter

import pytest

from stoker.sandbox import Fault
from stoker.stacks import Refused, Selection
from tests.support.object_builder import CINDER_KEY, CLUSTER_KEY, MANILA_KEY

ID = "demo-x7k2p"
CI = ["run=7"]


def fates(sweep):
    return Counter((swept.kind, swept.fate) for swept in sweep.objects)


def one_of_everything(create):
    create.cluster(ID)
    create.neutron("subnetpool", name="pool", prefixes=["10.200.0.0/16"])
    (pool,) = [
        subnet_pool for subnet_pool in create.get("/subnetpools") if subnet_pool["name"] == "pool"
    ]
    subnet = create.subnet("10.200.0.0/24", subnetpool_id=pool["id"])
    create.route(create.router(subnet)["id"], "10.200.0.9")
    create.volume("scratch", create.server("plain", subnet)["id"], delete_on_termination=True)
    volume = create.volume("data")
    create.volume("clone", snapshot_id=create.copy("snapshot", volume["id"])["id"])
    for incremental in (False, True, True):
        create.copy("backup", volume["id"], incremental=incremental)
    create.zone("example.org.")
    create.zone("apps.example.org.")
    refs = [{"name": "key", "secret_ref": create.secret("key")}]
    create.call("POST", "/containers", {"type": "generic", "secret_refs": refs}, "key-manager")
    create.share(snapshots=2)


def test_a_whole_project_goes_in_one_round_with_no_refusal(world, create):
    one_of_everything(create)
    sweep = world.sweep(project="demo", keep=["private", "default"])
    assert world.left() == {}
    assert {swept.kind for swept in sweep.having("deleted")} >= {
        *("server", "server group", "port", "trunk", "floating IP", "router", "route", "subnet"),
        *("router interface", "subnet pool", "network", "security group", "load balancer"),
        *("volume", "snapshot", "backup", "image", "container", "zone", "secret", "share"),
        "share snapshot",
    }
    assert sum(request.path == "/v2.0/networks" for request in world.sandbox.requests) == 2


@pytest.mark.parametrize("seed", range(4))
def test_it_finishes_on_a_cloud_that_fails_at_random(world, create, seed):
    one_of_everything(create)
    passing = set(Fault) - {Fault.ERROR_STATE, Fault.EXPIRED_TOKEN}
    world.sandbox.faults.schedule(dict.fromkeys(passing, 0.02), seed=seed)
    sweep = world.try_sweep(project="demo", keep=["private"])
    assert sweep.ok, sweep
    assert world.left() == {}


def test_a_dry_run_writes_nothing_and_gives_reasons_and_order(world, create):
    create.cluster(ID, servers=1)
    plan = world.dry_run(cluster=ID)
    assert world.sandbox.requests.writes == []
    by_kind = {swept.kind: swept for swept in plan.objects}
    steps = [by_kind[kind].step for kind in ("server", "trunk", "port", "subnet", "network")]
    assert steps == sorted(set(steps))
    assert by_kind["network"].why == f"tagged {CLUSTER_KEY}={ID}"
    assert by_kind["volume"].why == f"its metadata has {CINDER_KEY}={ID}"
    assert by_kind["router interface"].why.startswith("goes with ")
    assert {swept.kind for swept in plan.objects if swept.loses_data} == {
        *("server", "volume", "container", "image")
    }


def test_a_tag_is_matched_whole_in_tags_and_in_metadata(world, create):
    create.subnet("10.9.0.0/24", ["run=70", "run", "RUN=7"])
    create.volume(metadata={"run": "70"})
    create.container("theirs", run="70")
    theirs = world.left()
    create.subnet(tags=CI)
    create.server("tagged", tags=CI)
    create.volume(metadata={"run": "7"})
    create.container("ours", 3, Run="7")
    world.sweep(tag="run=7")
    assert world.left() == theirs


def test_what_cannot_exist_without_a_selected_object_goes_unmarked(world, create):
    network = create.neutron("network", [f"{CLUSTER_KEY}={ID}"])
    subnet = create.subnet(network=network["id"])
    create.trunk(create.port(subnet, [f"{CLUSTER_KEY}={ID}"]))
    create.volume(
        "boot",
        create.server("a", subnet, metadata={CLUSTER_KEY: ID})["id"],
        delete_on_termination=True,
    )
    create.share(snapshots=1, metadata={MANILA_KEY: ID})
    world.sweep(cluster=ID)
    assert world.left() == {}


def test_a_port_that_only_looks_as_if_nova_made_it_is_not_taken(world, create):
    subnet, server = create.subnet(tags=CI), create.server("a", tags=CI)
    port = create.port(subnet)
    body = {"interfaceAttachment": {"port_id": port["id"]}}
    create.call("POST", f"/servers/{server['id']}/os-interface", body)
    sweep = world.sweep(tag="run=7", ok=False)
    assert world.left()["port"] == {port["id"]}
    assert {blocker.id for blocked in sweep.objects for blocker in blocked.blockers} == {port["id"]}


@pytest.mark.parametrize("trunked", [False, True])
def test_a_users_unnamed_port_keeps_its_floating_ip_and_its_trunk(world, create, trunked):
    server, subnet = create.server("a", tags=CI), create.subnet()
    create.router(subnet)
    port = create.port(subnet)
    address = create.floating_ip(port["id"])
    if trunked:
        create.trunk(port)
    body = {"interfaceAttachment": {"port_id": port["id"]}}
    create.call("POST", f"/servers/{server['id']}/os-interface", body)
    theirs = {kind: ids for kind, ids in world.left().items() if kind != "server"}
    world.sweep(tag="run=7")
    assert world.left() == theirs
    assert create.get(f"/floatingips/{address['id']}")["port_id"] == port["id"]


def test_a_trunk_that_is_down_goes(world, create):
    trunk = create.trunk(create.port(create.subnet(tags=CI), CI))
    create.call("PUT", f"/trunks/{trunk['id']}", {"trunk": {"admin_state_up": False}})
    world.sweep(tag="run=7")
    assert world.left() == {}


def test_a_port_forwarding_goes_with_its_port_and_otherwise_blocks_the_router(world, create):
    subnet = create.subnet()
    create.router(subnet, tags=CI)
    create.forwarding(create.floating_ip(), create.port(subnet, CI))
    theirs = create.forwarding(create.floating_ip(), create.port(subnet))["id"]
    sweep = world.sweep(tag="run=7", ok=False)
    assert {blocker.id for blocked in sweep.objects for blocker in blocked.blockers} == {theirs}
    world.sweep(tag="run=7", remove_blockers=[theirs])
    assert world.left().keys() == {"network", "subnet", "port", "floatingip"}


def test_a_kind_that_is_not_swept_is_reported_blocks_by_name_and_goes_if_named(world, create):
    subnet = create.subnet()
    vpn = create.vpn(create.router(subnet)["id"], subnet["id"])["id"]
    ike = {"name": "ike", "auth_algorithm": "sha256"}
    policy = create.call("POST", "/vpn/ikepolicies", {"ikepolicy": ike})["id"]
    sweep = world.sweep(project="demo", keep=["private"], ok=False)
    assert {blocker.id for blocked in sweep.objects for blocker in blocked.blockers} == {vpn}
    assert {vpn, policy} <= {swept.id for swept in sweep.having("skipped")}

    sweep = world.sweep(project="demo", keep=["private"], remove_blockers=[vpn])
    assert world.left() == {"ikepolicy": {policy}}
    (left,) = [swept for swept in sweep.objects if swept.id == policy]
    assert left.reason.endswith(f"openstack vpn ike policy delete {policy}")
    assert "database" in sweep.notes[0]


def test_the_default_firewall_of_a_project_is_not_reported(world, create):
    def make(path, kind, name):
        return create.call("POST", f"/fwaas/{path}", {f"firewall_{kind}": {"name": name}})["id"]

    make("firewall_groups", "group", "default")
    for way in ("ingress", "egress"):
        make("firewall_policies", "policy", f"default {way}")
        for version in ("ipv4", "ipv6"):
            make("firewall_rules", "rule", f"default {way} {version}")
    ours = make("firewall_policies", "policy", "default")
    reported = world.dry_run(project="demo").objects
    assert [swept.id for swept in reported if swept.kind.startswith("firewall")] == [ours]


def test_an_add_on_that_is_for_admins_alone_fails_no_sweep(world, create):
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/metering", status=403, times=1e9)
    create.subnet(tags=CI)
    world.sweep(tag="run=7")
    assert world.left() == {}


def test_the_port_of_a_share_server_is_not_taken_from_under_it(world, create):
    subnet = create.subnet()
    place = {"neutron_net_id": subnet["network_id"], "neutron_subnet_id": subnet["id"]}
    shares = create.call("POST", "/share-networks", {"share_network": place}, "shared-file-system")
    create.port(subnet, device_owner="manila:share")
    sweep = world.sweep(project="demo", keep=["private"], ok=False)
    assert {blocker.id for blocked in sweep.objects for blocker in blocked.blockers} == {
        shares["id"]
    }
    assert world.sandbox.requests.writes == []


def test_a_server_stays_while_the_volumes_that_it_would_take_cannot_be_listed(world, create):
    server = create.server("db", tags=CI)["id"]
    create.volume("boot", server, delete_on_termination=True)
    create.server("web", tags=CI)
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, service="block-storage", status=403, times=1e9)
    world.sweep(tag="run=7", keep=["volumes"], ok=False)
    assert world.left()["server"] == {server}


def test_a_server_in_a_cell_that_is_down_does_not_stop_the_rest(world, create):
    create.server("unreachable")
    create.subnet(tags=CI)
    world.sandbox.assume("trait", "down_cell")
    sweep = world.sweep(tag="run=7", ok=False)
    assert (list(sweep.unread), world.left().keys()) == (["server"], {"server"})


def test_the_image_of_a_server_in_a_cell_that_is_down_is_kept(world, create):
    image = create.image("base", tags=CI)["id"]
    create.call("PUT", f"/images/{image}/file")
    create.server("unreachable", imageRef=image)
    world.sandbox.assume("trait", "down_cell")
    world.sweep(tag="run=7", ok=False)
    assert world.left()["image"] == {image}


def test_a_sweep_that_selects_nothing_says_where_it_looked(world):
    assert world.sweep(tag="typo").notes == [
        "Nothing in the project demo and region RegionOne is selected."
    ]


def test_a_volume_that_outlives_the_server_it_was_to_go_with_is_reported(world, create):
    volume = create.volume("boot", create.server("a", tags=CI)["id"], delete_on_termination=True)
    create.copy("snapshot", volume["id"])
    assert [swept.id for swept in world.sweep(tag="run=7", ok=False).having("blocked")] == [
        volume["id"]
    ]


def test_borrowed_ports_and_networks_are_given_back_unmarked(world, create):
    subnet = create.subnet()
    create.router(subnet)
    network = f"/networks/{subnet['network_id']}"
    create.call("PUT", f"{network}/tags", {"tags": [f"{ID}-primaryClusterNetwork", "mine"]})
    groups = [
        create.neutron("security_group", t)["id"] for t in ([], *[[f"{CLUSTER_KEY}={ID}"]] * 2)
    ]
    port = create.port(subnet, [f"{ID}-dual-stack-vips-port"], security_groups=groups)
    address = create.floating_ip(port["id"])
    world.sweep(cluster=ID)
    port = create.get(f"/ports/{port['id']}")
    assert (port["security_groups"], port["tags"]) == (groups[:1], [])
    assert create.get(f"/floatingips/{address['id']}")["port_id"] is None
    assert create.get(network)["tags"] == ["mine"]


def test_a_locked_server_holds_only_what_it_uses(world, create):
    create.cluster(ID)
    server = create.get("/servers")[0]["id"]
    create.call("POST", f"/servers/{server}/action", {"lock": None})
    sweep = world.sweep(cluster=ID, ok=False)
    assert [str(blocker.command) for blocked in sweep.objects for blocker in blocked.blockers] == [
        f"openstack server unlock {server}"
    ]
    assert world.left().keys() == {
        *("server", "port", "trunk", "volume", "volume_attachment"),
        *("security_group", "subnet", "network"),
    }
    world.sweep(cluster=ID, remove_blockers=[server])
    assert world.left() == {}


def test_a_selected_port_and_volume_on_anothers_server_are_left_on_it(world, create):
    port = create.port(create.subnet(), CI)
    server = create.server("theirs", port)
    create.volume("data", server["id"], metadata={"run": "7"})
    sweep = world.sweep(tag="run=7", ok=False)
    assert world.sandbox.requests.writes == []
    world.sweep(
        tag="run=7", remove_blockers=[b.id for swept in sweep.objects for b in swept.blockers]
    )
    assert world.left().keys() == {"server", "subnet", "network"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_blocker_may_be_named_though_another_takes_it_along(world, create, order):
    first, second = (create.subnet(f"10.{n}.0.0/24", CI) for n in (1, 2)[::order])
    create.trunk(create.port(first), create.port(second, CI))
    blockers = {
        blocker.id for blocked in world.dry_run(tag="run=7").objects for blocker in blocked.blockers
    }
    assert len(blockers) == 2
    world.sweep(tag="run=7", remove_blockers=sorted(blockers))
    assert world.left() == {}


def test_only_a_real_blocker_can_be_removed(world, create):
    create.subnet(tags=CI)
    bystander = create.port(create.subnet("10.9.0.0/24"))
    with pytest.raises(Refused, match="blocks nothing"):
        world.sweep(tag="run=7", remove_blockers=[bystander["id"]])


def test_soft_deleted_servers_and_ports_of_failed_boots_go(world, create):
    world.sandbox.assume("trait", "soft_delete")
    subnet = create.subnet(tags=CI)
    servers = [create.server(name, subnet, tags=CI) for name in "ab"]
    create.call("DELETE", f"/servers/{servers[0]['id']}")
    gone = "11111111-1111-4111-8111-111111111111"
    create.port(subnet, CI, device_owner="compute:nova", device_id=gone)
    world.sweep(tag="run=7")
    assert world.left() == {}


@pytest.mark.parametrize("keep", ["db", "server", "servers"])
def test_what_is_kept_keeps_all_that_it_needs(world, create, keep):
    subnet = create.subnet(tags=CI)
    create.router(subnet, tags=CI)
    port = create.port(subnet, CI, security_groups=[create.neutron("security_group", CI)["id"]])
    create.floating_ip(port["id"], CI)
    create.volume("data", create.server("db", port, tags=CI)["id"], metadata={"run": "7"})
    needed = world.left()
    create.port(subnet, CI)
    reasons = {swept.reason for swept in world.sweep(tag="run=7", keep=[keep]).having("skipped")}
    assert reasons == {f"kept by --keep {keep}", "server db needs it, and stays"}
    assert world.left() == needed


def test_keeping_a_volume_keeps_the_server_that_would_take_it_along(world, create):
    create.volume("boot", create.server("a", tags=CI)["id"], delete_on_termination=True)
    world.sweep(tag="run=7", keep=["boot"])
    assert world.sandbox.requests.writes == []


def test_a_kept_floating_ip_or_router_holds_nothing_back(world, create):
    subnet = create.subnet(tags=CI)
    router = create.router(subnet, tags=CI)
    address = create.floating_ip(create.port(subnet, CI)["id"], CI)
    world.sweep(tag="run=7", keep=[address["floating_ip_address"], router["id"]])
    assert world.left().keys() == {"floatingip", "router", "port"}


def test_a_kept_group_keeps_those_that_its_rules_name(world, create):
    kept, remote, _ = (create.neutron("security_group", CI)["id"] for _ in range(3))
    create.neutron(
        "security_group_rule", security_group_id=kept, remote_group_id=remote, direction="ingress"
    )
    world.sweep(tag="run=7", keep=[kept])
    assert world.left() == {"security_group": {kept, remote}}


def test_a_kept_balancer_keeps_its_certificate(world, create):
    balancer, certificate = (
        create.balancer(create.subnet(), name="front"),
        create.secret("certificate"),
    )
    create.secret("other")
    tls = {
        "protocol": "TERMINATED_HTTPS",
        "protocol_port": 443,
        "default_tls_container_ref": certificate,
    }
    create.call(
        "POST", "/lbaas/listeners", {"listener": {"loadbalancer_id": balancer["id"], **tls}}
    )
    world.sweep(project="demo", keep=["front", "private"])
    assert world.left()["secret"] == {certificate.rpartition("/")[2]}


def test_a_protected_image_is_a_blocker_and_a_hidden_one_is_found(world, create):
    create.image("hidden", tags=CI, os_hidden=True)
    protected = create.image("golden", tags=CI, protected=True)["id"]
    world.sweep(tag="run=7", ok=False)
    assert world.left() == {"image": {protected}}
    world.sweep(tag="run=7", remove_blockers=[protected])
    assert world.left() == {}


def test_a_mistyped_keep_deletes_nothing(world, create):
    create.server("db", tags=CI)
    with pytest.raises(Refused, match="'bd' is not the ID or name"):
        world.sweep(tag="run=7", keep=["bd"])


def test_a_mistyped_keep_deletes_nothing_while_a_service_is_forbidden(world, create):
    create.server("db", tags=CI)
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, service="object-store", status=403, times=1e9)
    with pytest.raises(Refused, match=r"'bd' is not .* could not be listed: container"):
        world.sweep(tag="run=7", keep=["bd"])


def test_what_is_kept_keeps_what_it_needs_though_it_was_not_selected(world, create):
    subnet = create.subnet()
    create.router(subnet, tags=CI)
    port = create.port(subnet)
    create.floating_ip(port["id"], CI)
    create.server("db", port)
    world.sweep(tag="run=7", keep=["db"])
    assert world.sandbox.requests.writes == []


def test_an_images_own_properties_are_not_taken_for_marks(world, create):
    image = create.image("odd", metadata="run=7")["id"]
    world.sweep(tag="run=7")
    assert world.left() == {"image": {image}}


def test_older_than_leaves_a_running_job_whole(world, create):
    subnet = create.subnet()
    create.router(subnet)
    in_use = world.left()
    create.cluster("old")
    world.sleep(7200)
    create.server("job", subnet)
    create.server_group("job")
    create.container("job")
    sweep = world.sweep(project="demo", older_than=3600, keep=["private"])
    left = world.left()
    assert {kind: len(left[kind]) for kind in left.keys() - in_use.keys()} == {
        "server": 1,
        "server_group": 1,
        "container": 1,
    }
    assert all(left[kind] >= ids for kind, ids in in_use.items())
    assert {"it is too new", "the cloud does not say how old it is"} <= {
        swept.reason for swept in sweep.objects
    }


def test_an_absent_service_is_skipped_with_a_note(new_sweep_world):
    world = new_sweep_world(without=["load-balancer", "shared-file-system"])
    world.create.cluster(ID, balancers=0)
    sweep = world.sweep(cluster=ID)
    assert sweep.notes[0] == "The catalog has no load-balancer service, so it is skipped."
    assert world.left() == {}


@pytest.mark.parametrize("status", [403, 503])
def test_a_service_that_is_down_or_forbidden_is_not_taken_as_empty(world, create, status):
    create.cluster(ID)
    world.sandbox.faults.inject(
        Fault.ERROR_BEFORE, service="load-balancer", status=status, times=1e9
    )
    sweep = world.sweep(cluster=ID, ok=False)
    assert list(sweep.unread) == ["load balancer"]
    assert {swept.kind for swept in sweep.having("blocked")} == {"subnet", "network"}
    assert sweep.seconds < 30
    assert world.left().keys().isdisjoint({"server", "volume", "container", "router"})
    world.sandbox.faults.stop()
    world.sweep(cluster=ID)
    assert world.left() == {}


def test_nothing_is_asked_of_neutron_that_unlisted_ports_could_make_it_refuse(world, create):
    create.cluster(ID)
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/ports$", status=403, times=1e9)
    assert fates(world.sweep(cluster=ID, ok=False))["network", "blocked"] == 1


@pytest.mark.parametrize(
    ("manner", "most_writes"), [("usual", 3), ("low limit", 10), ("partial", 10), ("no bulk", 603)]
)
def test_a_container_is_emptied_within_the_clouds_limits(
    world, create, monkeypatch, manner, most_writes
):
    create.container("logs", 600, run="7")
    send = world.sandbox.send

    async def altered(method, url, headers, body):
        if "marker" not in url and url.partition("?")[0].endswith("/logs") and method == "GET":
            url += "&limit=250"
        if "bulk-delete" in url and manner == "partial":
            body = b"\n".join(body.split(b"\n")[:100])
        if "bulk-delete" in url and manner == "no bulk":
            url, body = url.partition("?")[0], None
        return await send(method, url, headers, body)

    monkeypatch.setattr(world.sandbox, "send", altered)
    if manner == "low limit":
        monkeypatch.setattr("stoker.sandbox.swift.bulk.MAX_BULK_DELETES", 100)
    world.sweep(tag="run=7")
    assert world.left() == {}
    assert len(world.sandbox.requests.writes) <= most_writes


def test_a_controller_that_keeps_making_objects_does_not_keep_it_running(world, create):
    create.server_group(f"{ID}-a")

    def make_another(exchange):
        if exchange.method == "DELETE":
            body = {"server_group": {"name": f"{ID}-b", "policies": ["affinity"]}}
            world.sandbox.call("compute", "POST", "/v2.1/os-server-groups", body)

    world.sandbox.after_request.append(make_another)
    assert "keep appearing" in world.sweep(cluster=ID, ok=False).stopped


def test_a_sweep_that_is_stopped_says_so_and_the_next_finishes(new_sweep_world):
    world = new_sweep_world(delays="realistic")
    world.create.cluster(ID)
    assert world.try_sweep(cluster=ID, timeout=2).stopped == "timed out"

    async def cancelled():
        asyncio.get_running_loop().call_later(1.5, (stop := asyncio.Event()).set)
        selection = Selection(openshift=world.installer_directory(ID))
        return await world.stacks.sweep(selection, stop=stop)

    assert world.run(cancelled()).stopped == "cancelled"
    assert world.try_sweep(cluster=ID).ok
    assert world.left() == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("platform", ["openstack", "powervc"])
def test_the_installers_file_is_read_in_its_variants(world, create, tmp_path, platform, encoding):
    create.subnet(tags=[f"tectonicClusterID={ID}"])
    document = {platform: {"cloud": "elsewhere", "identifier": {"tectonicClusterID": ID}}}
    (file := tmp_path / "saved.json").write_text(json.dumps(document), encoding=encoding)
    world.sweep(openshift=str(file))
    assert world.left() == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "cannot be read"), ("{", "not the installer's JSON"), ('{"aws": {}}', "on OpenStack")],
)
def test_a_wrong_installer_file_is_explained(world, tmp_path, content, message):
    if content:
        (tmp_path / "metadata.json").write_text(content)
    with pytest.raises(Refused, match=message):
        world.sweep(openshift=str(tmp_path))
