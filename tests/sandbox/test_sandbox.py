"""The Sandbox class: its seed, log, inventory, hooks, tokens and time."""

import asyncio
import subprocess
import sys

import pytest

from stoker.model.clock import now, run_virtual
from stoker.sandbox import Refusal, Sandbox
from tests.support.neutron import Neutron


def test_a_seed_decides_ids_but_not_those_of_the_seeded_objects(open_sandbox):
    first, same, other = (open_sandbox(seed=seed) for seed in (1, 1, 2))
    ports = [net.port(net.subnet()) for net in (first, same, other)]
    assert ports[0] == ports[1]
    assert ports[0]["id"] != ports[2]["id"]
    assert (first.public["id"], first.project_id) == (other.public["id"], other.project_id)


def test_the_inventory_lists_only_created_objects(net, sandbox):
    Neutron(net.client.as_user("lab-alt")).find("security-groups", "name=default")
    assert sandbox.inventory() == {}
    net.router(subnet := net.subnet())
    inventory = sandbox.inventory()
    assert [row["id"] for row in inventory["subnet"]] == [subnet["id"]]
    inventory["subnet"][0]["dns_nameservers"].append("only a copy")
    assert net.show("subnets", subnet)["dns_nameservers"] == []
    net.client.clean_up()
    assert sandbox.inventory() == {}
    assert len(sandbox.inventory(with_seed=True)["network"]) == 2


def test_a_refused_request_changes_nothing_and_is_logged(net, sandbox):
    port = net.port(net.subnet())
    before = sandbox.inventory()
    net.post("floatingips", floating_network_id=net.public["id"], port_id=port["id"])
    assert sandbox.inventory() == before
    (refused,) = sandbox.requests.refused_writes
    assert (refused.service, refused.path, refused.status) == ("network", "/v2.0/floatingips", 404)
    assert b"ExternalGatewayForFloatingIPNotFound" in refused.refusal


def test_call_acts_unlogged_and_raises_refusals(net, sandbox):
    logged = len(sandbox.requests)
    created = sandbox.call("network", "POST", "/v2.0/networks", {"network": {}}, cloud="lab-alt")
    with pytest.raises(Refusal) as refused:
        sandbox.call("network", "DELETE", f"/v2.0/networks/{created['network']['id']}")
    assert (refused.value.status, len(sandbox.requests)) == (404, logged)


@pytest.mark.parametrize(("hooks", "created"), [("before_request", 0), ("after_request", 1)])
def test_a_hook_that_raises_stops_the_request(net, sandbox, hooks, created):
    def cut(exchange):
        raise InterruptedError(exchange.path)

    getattr(sandbox, hooks).append(cut)
    with pytest.raises(InterruptedError, match="networks"):
        net.post("networks")
    assert len(sandbox.inventory().get("network", ())) == created


def test_a_token_expires(open_sandbox):
    net = open_sandbox(token_lifetime=60)
    net.client.transport.sleep(59)
    assert net.request("GET", "networks").status == 200
    net.client.transport.sleep(2)
    assert net.request("GET", "networks").status == 401


def test_a_service_can_be_left_out(open_sandbox):
    types = {entry["type"] for entry in open_sandbox(without=["dns"]).client.token_body["catalog"]}
    assert "network" in types
    assert "dns" not in types


def test_the_member_can_be_made_an_admin(open_sandbox):
    assert open_sandbox(admin=True).create("networks", shared=True)["shared"] is True


def test_bad_json_and_foreign_addresses(net):
    assert net.request("POST", "networks", b"{").status == 400
    with pytest.raises(ConnectionRefusedError):
        net.client.transport.send("GET", "http://elsewhere.invalid/network", {}, None)


def test_a_subnet_at_the_end_of_the_address_space_is_refused(net):
    last = {"network_id": net.create("networks")["id"], "cidr": "255.255.255.255/32"}
    assert net.post("subnets", **last, ip_version=4).status == 400


def test_latency_passes_on_the_loop_and_requests_overlap():
    async def hundred_reads():
        sandbox, start = Sandbox(clock=now, delays="realistic"), now()
        url = sandbox.credentials()["auth"]["auth_url"]
        await asyncio.gather(*(sandbox.send("GET", url, {}, None) for _ in range(100)))
        return now() - start

    assert run_virtual(hundred_reads()) == pytest.approx(0.05, abs=0.001)


def test_services_load_only_when_used():
    script = (
        "import sys; from stoker.sandbox import Sandbox; Sandbox().credentials();"
        "print([m for m in ('aiohttp', 'stoker.sandbox.neutron') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
