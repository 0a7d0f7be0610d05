"""What a sweep takes, what it leaves, and how it copes."""

import asyncio
import json
from collections import Counter

import pytest

from stoker.sandbox import Fault
from stoker.stacks import Refused, Selection
from tests.sweep.builder import CINDER_KEY, CLUSTER_KEY, MANILA_KEY

ID = "demo-x7k2p"
CI = ["run=7"]


def fates(sweep):
    return Counter((each.kind, each.fate) for each in sweep.objects)


def one_of_everything(make):
    make.cluster(ID)
    make.neutron("subnetpool", name="pool", prefixes=["10.200.0.0/16"])
    (pool,) = [each for each in make.get("/subnetpools") if each["name"] == "pool"]
    subnet = make.subnet("10.200.0.0/24", subnetpool_id=pool["id"])
    make.route(make.router(subnet)["id"], "10.200.0.9")
    make.volume("scratch", make.server("plain", subnet)["id"], doomed=True)
    volume = make.volume("data")
    make.volume("clone", snapshot_id=make.copy("snapshot", volume["id"])["id"])
    for incremental in (False, True, True):
        make.copy("backup", volume["id"], incremental=incremental)
    make.zone("example.org.")
    make.zone("apps.example.org.")
    refs = [{"name": "key", "secret_ref": make.secret("key")}]
    make.call("POST", "/containers", {"type": "generic", "secret_refs": refs}, "key-manager")
    make.share(snapshots=2)


def test_a_whole_project_goes_in_one_round_with_no_refusal(site, make):
    one_of_everything(make)
    sweep = site.sweep(project="demo", keep=["private", "default"])
    assert site.left() == {}
    assert {each.kind for each in sweep.having("deleted")} >= {
        *("server", "server group", "port", "trunk", "floating IP", "router", "route", "subnet"),
        *("router interface", "subnet pool", "network", "security group", "load balancer"),
        *("volume", "snapshot", "backup", "image", "container", "zone", "secret", "share"),
        "share snapshot",
    }
    assert sum(each.path == "/v2.0/networks" for each in site.sandbox.requests) == 2


@pytest.mark.parametrize("seed", range(4))
def test_it_finishes_on_a_cloud_that_fails_at_random(site, make, seed):
    one_of_everything(make)
    passing = set(Fault) - {Fault.ERROR_STATE, Fault.EXPIRED_TOKEN}
    site.sandbox.faults.schedule(dict.fromkeys(passing, 0.02), seed=seed)
    sweep = site.try_sweep(project="demo", keep=["private"])
    assert sweep.ok, sweep
    assert site.left() == {}


def test_a_dry_run_writes_nothing_and_gives_reasons_and_order(site, make):
    make.cluster(ID, servers=1)
    plan = site.dry_run(cluster=ID)
    assert site.sandbox.requests.writes == []
    by_kind = {each.kind: each for each in plan.objects}
    steps = [by_kind[kind].step for kind in ("server", "trunk", "port", "subnet", "network")]
    assert steps == sorted(set(steps))
    assert by_kind["network"].why == f"tagged {CLUSTER_KEY}={ID}"
    assert by_kind["volume"].why == f"its metadata has {CINDER_KEY}={ID}"
    assert by_kind["router interface"].why.startswith("goes with ")
    assert {each.kind for each in plan.objects if each.loses_data} == {
        *("server", "volume", "container", "image")
    }


def test_a_tag_is_matched_whole_in_tags_and_in_metadata(site, make):
    make.subnet("10.9.0.0/24", ["run=70", "run", "RUN=7"])
    make.volume(metadata={"run": "70"})
    make.container("theirs", run="70")
    theirs = site.left()
    make.subnet(tags=CI)
    make.server("tagged", tags=CI)
    make.volume(metadata={"run": "7"})
    make.container("ours", 3, Run="7")
    site.sweep(tag="run=7")
    assert site.left() == theirs


def test_what_cannot_exist_without_a_selected_object_goes_unmarked(site, make):
    network = make.neutron("network", [f"{CLUSTER_KEY}={ID}"])
    subnet = make.subnet(network=network["id"])
    make.trunk(make.port(subnet, [f"{CLUSTER_KEY}={ID}"]))
    make.volume("boot", make.server("a", subnet, metadata={CLUSTER_KEY: ID})["id"], doomed=True)
    make.share(snapshots=1, metadata={MANILA_KEY: ID})
    site.sweep(cluster=ID)
    assert site.left() == {}


def test_a_port_that_only_looks_as_if_nova_made_it_is_not_taken(site, make):
    subnet, server = make.subnet(tags=CI), make.server("a", tags=CI)
    port = make.port(subnet)
    body = {"interfaceAttachment": {"port_id": port["id"]}}
    make.call("POST", f"/servers/{server['id']}/os-interface", body)
    sweep = site.sweep(tag="run=7", ok=False)
    assert site.left()["port"] == {port["id"]}
    assert {each.id for blocked in sweep.objects for each in blocked.blockers} == {port["id"]}


@pytest.mark.parametrize("trunked", [False, True])
def test_such_a_port_keeps_its_floating_ip_and_its_trunk(site, make, trunked):
    server, subnet = make.server("a", tags=CI), make.subnet()
    make.router(subnet)
    port = make.port(subnet)
    address = make.floating_ip(port["id"])
    if trunked:
        make.trunk(port)
    body = {"interfaceAttachment": {"port_id": port["id"]}}
    make.call("POST", f"/servers/{server['id']}/os-interface", body)
    theirs = {kind: ids for kind, ids in site.left().items() if kind != "server"}
    site.sweep(tag="run=7")
    assert site.left() == theirs
    assert make.get(f"/floatingips/{address['id']}")["port_id"] == port["id"]


def test_a_trunk_that_is_down_goes(site, make):
    trunk = make.trunk(make.port(make.subnet(tags=CI), CI))
    make.call("PUT", f"/trunks/{trunk['id']}", {"trunk": {"admin_state_up": False}})
    site.sweep(tag="run=7")
    assert site.left() == {}


def test_a_port_forwarding_goes_with_its_port_and_otherwise_blocks_the_router(site, make):
    subnet = make.subnet()
    make.router(subnet, tags=CI)
    make.forwarding(make.floating_ip(), make.port(subnet, CI))
    theirs = make.forwarding(make.floating_ip(), make.port(subnet))["id"]
    sweep = site.sweep(tag="run=7", ok=False)
    assert {each.id for blocked in sweep.objects for each in blocked.blockers} == {theirs}
    site.sweep(tag="run=7", remove_blockers=[theirs])
    assert site.left().keys() == {"network", "subnet", "port", "floatingip"}


def test_a_kind_that_is_not_swept_is_reported_blocks_by_name_and_goes_if_named(site, make):
    subnet = make.subnet()
    vpn = make.vpn(make.router(subnet)["id"], subnet["id"])["id"]
    policy = make.call("POST", "/vpn/ikepolicies", {"ikepolicy": {"name": "ike"}})["id"]
    sweep = site.sweep(project="demo", keep=["private"], ok=False)
    assert {each.id for blocked in sweep.objects for each in blocked.blockers} == {vpn}
    assert {vpn, policy} <= {each.id for each in sweep.having("skipped")}

    sweep = site.sweep(project="demo", keep=["private"], remove_blockers=[vpn])
    assert site.left() == {"ikepolicy": {policy}}
    (left,) = [each for each in sweep.objects if each.id == policy]
    assert left.reason.endswith(f"openstack vpn ike policy delete {policy}")
    assert "database" in sweep.notes[0]


def test_an_add_on_that_is_for_admins_alone_fails_no_sweep(site, make):
    site.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/metering", status=403, times=1e9)
    make.subnet(tags=CI)
    site.sweep(tag="run=7")
    assert site.left() == {}


def test_the_port_of_a_share_server_is_not_taken_from_under_it(site, make):
    subnet = make.subnet()
    place = {"neutron_net_id": subnet["network_id"], "neutron_subnet_id": subnet["id"]}
    shares = make.call("POST", "/share-networks", {"share_network": place}, "shared-file-system")
    make.port(subnet, device_owner="manila:share")
    sweep = site.sweep(project="demo", keep=["private"], ok=False)
    assert {each.id for blocked in sweep.objects for each in blocked.blockers} == {shares["id"]}
    assert site.sandbox.requests.writes == []


def test_a_server_stays_while_the_volumes_that_it_would_take_cannot_be_listed(site, make):
    server = make.server("db", tags=CI)["id"]
    make.volume("boot", server, doomed=True)
    make.server("web", tags=CI)
    site.sandbox.faults.inject(Fault.ERROR_BEFORE, service="block-storage", status=403, times=1e9)
    site.sweep(tag="run=7", keep=["volumes"], ok=False)
    assert site.left()["server"] == {server}


def test_a_server_in_a_cell_that_is_down_does_not_stop_the_rest(site, make, monkeypatch):
    make.server("unreachable")
    make.subnet(tags=CI)
    send = site.sandbox.send

    async def with_little_known(method, url, headers, body):
        status, headers, body = await send(method, url, headers, body)
        if "/servers/detail" in url:
            known = ("id", "tenant_id", "created", "links")
            listed = json.loads(body)["servers"]
            servers = [{key: each[key] for key in known} | {"status": "UNKNOWN"} for each in listed]
            body = json.dumps({"servers": servers}).encode()
        return status, headers, body

    monkeypatch.setattr(site.sandbox, "send", with_little_known)
    sweep = site.sweep(tag="run=7", ok=False)
    assert (list(sweep.unread), site.left().keys()) == (["server"], {"server"})


def test_a_sweep_that_selects_nothing_says_where_it_looked(site):
    assert site.sweep(tag="typo").notes == [
        "Nothing in the project demo and region RegionOne is selected."
    ]


def test_a_volume_that_outlives_the_server_it_was_to_go_with_is_reported(site, make):
    volume = make.volume("boot", make.server("a", tags=CI)["id"], doomed=True)
    make.copy("snapshot", volume["id"])
    assert [e.id for e in site.sweep(tag="run=7", ok=False).having("blocked")] == [volume["id"]]


def test_borrowed_ports_and_networks_are_given_back_unmarked(site, make):
    subnet = make.subnet()
    make.router(subnet)
    network = f"/networks/{subnet['network_id']}"
    make.call("PUT", f"{network}/tags", {"tags": [f"{ID}-primaryClusterNetwork", "mine"]})
    groups = [make.neutron("security_group", t)["id"] for t in ([], *[[f"{CLUSTER_KEY}={ID}"]] * 2)]
    port = make.port(subnet, [f"{ID}-dual-stack-vips-port"], security_groups=groups)
    address = make.floating_ip(port["id"])
    site.sweep(cluster=ID)
    port = make.get(f"/ports/{port['id']}")
    assert (port["security_groups"], port["tags"]) == (groups[:1], [])
    assert make.get(f"/floatingips/{address['id']}")["port_id"] is None
    assert make.get(network)["tags"] == ["mine"]


def test_a_locked_server_holds_only_what_it_uses(site, make):
    make.cluster(ID)
    server = make.get("/servers")[0]["id"]
    make.call("POST", f"/servers/{server}/action", {"lock": None})
    sweep = site.sweep(cluster=ID, ok=False)
    assert [str(each.command) for blocked in sweep.objects for each in blocked.blockers] == [
        f"openstack server unlock {server}"
    ]
    assert site.left().keys() == {
        *("server", "port", "trunk", "volume", "volume_attachment"),
        *("security_group", "subnet", "network"),
    }
    site.sweep(cluster=ID, remove_blockers=[server])
    assert site.left() == {}


def test_a_selected_port_and_volume_on_anothers_server_are_left_on_it(site, make):
    port = make.port(make.subnet(), CI)
    server = make.server("theirs", port)
    make.volume("data", server["id"], metadata={"run": "7"})
    sweep = site.sweep(tag="run=7", ok=False)
    assert site.sandbox.requests.writes == []
    site.sweep(tag="run=7", remove_blockers=[b.id for e in sweep.objects for b in e.blockers])
    assert site.left().keys() == {"server", "subnet", "network"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_blocker_may_be_named_though_another_takes_it_along(site, make, order):
    first, second = (make.subnet(f"10.{n}.0.0/24", CI) for n in (1, 2)[::order])
    make.trunk(make.port(first), make.port(second, CI))
    blockers = {e.id for blocked in site.dry_run(tag="run=7").objects for e in blocked.blockers}
    assert len(blockers) == 2
    site.sweep(tag="run=7", remove_blockers=sorted(blockers))
    assert site.left() == {}


def test_only_a_real_blocker_can_be_removed(site, make):
    make.subnet(tags=CI)
    bystander = make.port(make.subnet("10.9.0.0/24"))
    with pytest.raises(Refused, match="blocks nothing"):
        site.sweep(tag="run=7", remove_blockers=[bystander["id"]])


def test_soft_deleted_servers_and_ports_of_failed_boots_go(site, make):
    site.sandbox.assume("trait", "soft_delete")
    subnet = make.subnet(tags=CI)
    servers = [make.server(name, subnet, tags=CI) for name in "ab"]
    make.call("DELETE", f"/servers/{servers[0]['id']}")
    gone = "11111111-1111-4111-8111-111111111111"
    make.port(subnet, CI, device_owner="compute:nova", device_id=gone)
    site.sweep(tag="run=7")
    assert site.left() == {}


@pytest.mark.parametrize("keep", ["db", "server", "servers"])
def test_what_is_kept_keeps_all_that_it_needs(site, make, keep):
    subnet = make.subnet(tags=CI)
    make.router(subnet, tags=CI)
    port = make.port(subnet, CI, security_groups=[make.neutron("security_group", CI)["id"]])
    make.floating_ip(port["id"], CI)
    make.volume("data", make.server("db", port, tags=CI)["id"], metadata={"run": "7"})
    needed = site.left()
    make.port(subnet, CI)
    reasons = {each.reason for each in site.sweep(tag="run=7", keep=[keep]).having("skipped")}
    assert reasons == {f"kept by --keep {keep}", "server db needs it, and stays"}
    assert site.left() == needed


def test_keeping_a_volume_keeps_the_server_that_would_take_it_along(site, make):
    make.volume("boot", make.server("a", tags=CI)["id"], doomed=True)
    site.sweep(tag="run=7", keep=["boot"])
    assert site.sandbox.requests.writes == []


def test_a_kept_floating_ip_or_router_holds_nothing_back(site, make):
    subnet = make.subnet(tags=CI)
    router = make.router(subnet, tags=CI)
    address = make.floating_ip(make.port(subnet, CI)["id"], CI)
    site.sweep(tag="run=7", keep=[address["floating_ip_address"], router["id"]])
    assert site.left().keys() == {"floatingip", "router", "port"}


def test_a_kept_group_keeps_those_that_its_rules_name(site, make):
    kept, remote, _ = (make.neutron("security_group", CI)["id"] for _ in range(3))
    make.neutron(
        "security_group_rule", security_group_id=kept, remote_group_id=remote, direction="ingress"
    )
    site.sweep(tag="run=7", keep=[kept])
    assert site.left() == {"security_group": {kept, remote}}


def test_a_kept_balancer_keeps_its_certificate(site, make):
    balancer, certificate = make.balancer(make.subnet(), name="front"), make.secret("certificate")
    make.secret("other")
    tls = {
        "protocol": "TERMINATED_HTTPS",
        "protocol_port": 443,
        "default_tls_container_ref": certificate,
    }
    make.call("POST", "/lbaas/listeners", {"listener": {"loadbalancer_id": balancer["id"], **tls}})
    site.sweep(project="demo", keep=["front", "private"])
    assert site.left()["secret"] == {certificate.rpartition("/")[2]}


def test_a_protected_image_is_a_blocker_and_a_hidden_one_is_found(site, make):
    make.image("hidden", tags=CI, os_hidden=True)
    protected = make.image("golden", tags=CI, protected=True)["id"]
    site.sweep(tag="run=7", ok=False)
    assert site.left() == {"image": {protected}}
    site.sweep(tag="run=7", remove_blockers=[protected])
    assert site.left() == {}


def test_a_mistyped_keep_deletes_nothing(site, make):
    make.server("db", tags=CI)
    with pytest.raises(Refused, match="'bd' is not the ID or name"):
        site.sweep(tag="run=7", keep=["bd"])


def test_a_mistyped_keep_deletes_nothing_while_a_service_is_forbidden(site, make):
    make.server("db", tags=CI)
    site.sandbox.faults.inject(Fault.ERROR_BEFORE, service="object-store", status=403, times=1e9)
    with pytest.raises(Refused, match=r"'bd' is not .* could not be listed: container"):
        site.sweep(tag="run=7", keep=["bd"])


def test_what_is_kept_keeps_what_it_needs_though_it_was_not_selected(site, make):
    subnet = make.subnet()
    make.router(subnet, tags=CI)
    port = make.port(subnet)
    make.floating_ip(port["id"], CI)
    make.server("db", port)
    site.sweep(tag="run=7", keep=["db"])
    assert site.sandbox.requests.writes == []


def test_an_images_own_properties_are_not_taken_for_marks(site, make):
    image = make.image("odd", metadata="run=7")["id"]
    site.sweep(tag="run=7")
    assert site.left() == {"image": {image}}


def test_older_than_leaves_a_running_job_whole(site, make):
    subnet = make.subnet()
    make.router(subnet)
    in_use = site.left()
    make.cluster("old")
    site.sleep(7200)
    make.server("job", subnet)
    make.server_group("job")
    make.container("job")
    sweep = site.sweep(project="demo", older_than=3600, keep=["private"])
    left = site.left()
    assert {kind: len(left[kind]) for kind in left.keys() - in_use.keys()} == {
        "server": 1,
        "server_group": 1,
        "container": 1,
    }
    assert all(left[kind] >= ids for kind, ids in in_use.items())
    assert {"it is too new", "the cloud does not say how old it is"} <= {
        each.reason for each in sweep.objects
    }


def test_an_absent_service_is_skipped_with_a_note(new_site):
    site = new_site(without=["load-balancer", "shared-file-system"])
    site.make.cluster(ID, balancers=0)
    sweep = site.sweep(cluster=ID)
    assert sweep.notes[0] == "The catalog has no load-balancer service, so it is skipped."
    assert site.left() == {}


@pytest.mark.parametrize("status", [403, 503])
def test_a_service_that_is_down_or_forbidden_is_not_taken_as_empty(site, make, status):
    make.cluster(ID)
    site.sandbox.faults.inject(
        Fault.ERROR_BEFORE, service="load-balancer", status=status, times=1e9
    )
    sweep = site.sweep(cluster=ID, ok=False)
    assert list(sweep.unread) == ["load balancer"]
    assert {each.kind for each in sweep.having("blocked")} == {"subnet", "network"}
    assert sweep.seconds < 30
    assert site.left().keys().isdisjoint({"server", "volume", "container", "router"})
    site.sandbox.faults.stop()
    site.sweep(cluster=ID)
    assert site.left() == {}


def test_nothing_is_asked_of_neutron_that_unlisted_ports_could_make_it_refuse(site, make):
    make.cluster(ID)
    site.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/ports$", status=403, times=1e9)
    assert fates(site.sweep(cluster=ID, ok=False))["network", "blocked"] == 1


@pytest.mark.parametrize(
    ("manner", "most_writes"), [("usual", 3), ("low limit", 10), ("partial", 10), ("no bulk", 603)]
)
def test_a_container_is_emptied_within_the_clouds_limits(
    site, make, monkeypatch, manner, most_writes
):
    make.container("logs", 600, run="7")
    send = site.sandbox.send

    async def altered(method, url, headers, body):
        if "marker" not in url and url.partition("?")[0].endswith("/logs") and method == "GET":
            url += "&limit=250"
        if "bulk-delete" in url and manner == "partial":
            body = b"\n".join(body.split(b"\n")[:100])
        if "bulk-delete" in url and manner == "no bulk":
            url, body = url.partition("?")[0], None
        return await send(method, url, headers, body)

    monkeypatch.setattr(site.sandbox, "send", altered)
    if manner == "low limit":
        monkeypatch.setattr("stoker.sandbox.swift.bulk.MAX_BULK_DELETES", 100)
    site.sweep(tag="run=7")
    assert site.left() == {}
    assert len(site.sandbox.requests.writes) <= most_writes


def test_a_controller_that_keeps_making_objects_does_not_keep_it_running(site, make):
    make.server_group(f"{ID}-a")

    def make_another(exchange):
        if exchange.method == "DELETE":
            body = {"server_group": {"name": f"{ID}-b", "policies": ["affinity"]}}
            site.sandbox.call("compute", "POST", "/v2.1/os-server-groups", body)

    site.sandbox.after_request.append(make_another)
    assert "keep appearing" in site.sweep(cluster=ID, ok=False).stopped


def test_a_sweep_that_is_stopped_says_so_and_the_next_finishes(new_site):
    site = new_site(delays="realistic")
    site.make.cluster(ID)
    assert site.try_sweep(cluster=ID, timeout=2).stopped == "timed out"

    async def cancelled():
        asyncio.get_running_loop().call_later(1.5, (stop := asyncio.Event()).set)
        selection = Selection(openshift=site.installer_directory(ID))
        return await site.stacks.sweep(selection, stop=stop)

    assert site.run(cancelled()).stopped == "cancelled"
    assert site.try_sweep(cluster=ID).ok
    assert site.left() == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("platform", ["openstack", "powervc"])
def test_the_installers_file_is_read_in_its_variants(site, make, tmp_path, platform, encoding):
    make.subnet(tags=[f"tectonicClusterID={ID}"])
    document = {platform: {"cloud": "elsewhere", "identifier": {"tectonicClusterID": ID}}}
    (file := tmp_path / "saved.json").write_text(json.dumps(document), encoding=encoding)
    site.sweep(openshift=str(file))
    assert site.left() == {}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(None, "cannot be read"), ("{", "not the installer's JSON"), ('{"aws": {}}', "on OpenStack")],
)
def test_a_wrong_installer_file_is_explained(site, tmp_path, content, complaint):
    if content:
        (tmp_path / "metadata.json").write_text(content)
    with pytest.raises(Refused, match=complaint):
        site.sweep(openshift=str(tmp_path))
