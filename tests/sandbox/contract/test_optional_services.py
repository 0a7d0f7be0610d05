"""The services that `tools/lab/lab up all` adds."""

import json

import pytest

from tests.support.compute import MISSING
from tests.support.neutron import Neutron, refusal

pytestmark = pytest.mark.parametrize(
    "transport",
    ["sandbox", pytest.param("lab", marks=[pytest.mark.lab, pytest.mark.full])],
    indirect=True,
)

MANILA, MAGNUM = "shared-file-system", "container-infrastructure-management"
RULE = {"threshold": 1, "aggregation_method": "mean", "metric": "idle", "resource_type": "instance"}


def alarm(cloud, type="event", rule=None, **fields):
    body = {"name": cloud.unique(), "type": type, f"{type}_rule": rule or {}, **fields}
    reply = cloud.request("alarming", "POST", "/v2/alarms", body)
    if reply.status == 201:
        cloud.defer(cloud.remove, "alarming", f"/v2/alarms/{reply.json['alarm_id']}")
    return reply


def test_aodh_refuses_meters_untyped_rules_and_a_members_log_action(cloud):
    meter = alarm(cloud, "threshold", {"meter_name": "cpu", "threshold": 1})
    assert (meter.status, b"threshold_rule" in meter.content) == (400, True)
    untyped = alarm(cloud, "composite", {"or": [RULE, RULE]})
    assert (untyped.status, b"type must be set" in untyped.content) == (400, True)
    logging = alarm(cloud, alarm_actions=["log://"])
    assert (logging.status, b"not authorized to create action" in logging.content) == (401, True)


def test_aodh_rewrites_an_action_without_a_host_and_a_members_query(cloud):
    assert alarm(cloud, ok_actions=["trust+heat://"]).json["ok_actions"] == ["trust+heat:"]
    type, query = "gnocchi_aggregation_by_resources_threshold", {"=": {"id": "a"}}
    held = alarm(cloud, type, RULE | {"query": json.dumps(query)}).json[f"{type}_rule"]["query"]
    project_filter, kept = json.loads(held)["and"]
    assert kept == query and cloud.project_id in json.dumps(project_filter)


@pytest.mark.parametrize("collection", ["shares", "snapshots", "security-services", "types"])
def test_manila_does_not_name_a_missing_object(admin, collection):
    missing = admin.request(MANILA, "DELETE", f"/{collection}/{MISSING}")
    assert missing.json["itemNotFound"]["message"] == "The resource could not be found."
    unrouted = admin.request(MANILA, "DELETE", f"/nonsense/{MISSING}")
    assert (unrouted.status, "itemNotFound" in unrouted.json) == (404, False)


def test_mistral_takes_a_workflow_only_from_a_client_that_accepts_text(cloud):
    name, text = cloud.unique(), {"Content-Type": "text/plain"}
    body = f"{{version: '2.0', {name}: {{tasks: {{a: {{action: std.noop}}}}}}}}".encode()
    assert cloud.request("workflow", "POST", "/workflows", body, text).status == 406
    cloud.call("workflow", "POST", "/workflows", body, text | {"Accept": "*/*"})
    cloud.remove("workflow", f"/workflows/{name}")


def test_zaqar_lists_a_queue_with_its_default_settings(cloud):
    name = cloud.unique()
    cloud.headers["Client-ID"] = MISSING
    cloud.call("message", "PUT", f"/v2/queues/{name}", {"a": "b"})
    cloud.defer(cloud.call, "message", "DELETE", f"/v2/queues/{name}")
    [queue] = cloud.get("message", f"/v2/queues?detailed=true&name={name}")["queues"]
    assert (queue["metadata"]["a"], queue["metadata"]["_default_message_ttl"]) == ("b", 3600)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"coe": "swarm"}, b"one of: kubernetes"),
        ({"docker_storage_driver": "devicemapper"}, b"3GB"),
    ],
)
def test_magnum_refuses_what_it_has_dropped(cloud, fields, words):
    body = {"image_id": "cirros", "coe": "kubernetes", **fields}
    reply = cloud.request(MAGNUM, "POST", "/clustertemplates", body)
    assert (reply.status, words in reply.content) == (400, True)


def test_a_vpn_service_takes_no_update_until_it_has_a_connection(cloud):
    net = Neutron(cloud)
    subnet, router = net.subnet(), net.router()
    net.add_interface(router, subnet_id=subnet["id"])
    vpn = net.create("vpn/vpnservices", router_id=router["id"], subnet_id=subnet["id"])
    path, body = f"/v2.0/vpn/vpnservices/{vpn['id']}", {"vpnservice": {"name": "b"}}
    assert refusal(cloud.request("network", "PUT", path, body)) == (400, "VPNStateInvalidToUpdate")


def test_neutron_fails_to_store_its_own_default_hash(cloud):
    assert Neutron(cloud).post("vpn/ipsecpolicies").status == 500


def test_a_port_pair_needs_ports_that_have_a_device(cloud):
    net = Neutron(cloud)
    port = net.port(net.subnet())["id"]
    reply = net.post("sfc/port_pairs", ingress=port, egress=port)
    assert refusal(reply) == (400, "PortPairIngressNoHost")
