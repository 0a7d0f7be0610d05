"""The autoscaling example, with the real Aodh, Keystone and Octavia, and with booted guests."""

from pathlib import Path

import pytest

from tests.api.service import eventually, send
from tests.support.world import unique_name

pytestmark = pytest.mark.lab

EXAMPLE = Path(__file__).parents[3] / "examples/autoscaling"
METRICS = "http://127.0.0.1:8041/values"
BUSY, IDLE = b"290e9", b"1e9"


@pytest.fixture
def metric(project):
    """The name of a metric in the lab's stand-in for Gnocchi."""
    if not any(entry["type"] == "alarming" for entry in project.client.token_body["catalog"]):
        pytest.skip("needs Aodh: run `tools/lab/lab up aodh`")
    name = unique_name()
    yield name
    send("DELETE", f"{METRICS}/{name}")


def test_alarms_grow_and_shrink_a_group_after_the_users_token_is_revoked(project, metric, sign_in):
    cloud, creator, api = project.client, sign_in(), sign_in()
    stack = creator.create(
        (EXAMPLE / "site.yaml").read_text(),
        files={"member.yaml": (EXAMPLE / "member.yaml").read_text()},
        parameters={"metric": metric, "max_servers": 2, "cooldown": 0},
    )
    cloud.call("identity", "DELETE", "/auth/tokens", headers={"X-Subject-Token": creator.token})
    members = f"/v2/lbaas/pools/{api.ids(stack)['pool']}/members"

    def balanced_servers(size):
        """A server joins the pool only after its guest has signalled."""
        eventually(lambda: has_size(size))
        servers = cloud.get("compute", "/servers/detail")["servers"]
        addresses = {
            address["addr"]
            for server in servers
            for on_network in server["addresses"].values()
            for address in on_network
        }
        in_pool = [member["address"] for member in cloud.get("load-balancer", members)["members"]]
        assert len(servers) == size and sorted(in_pool) == sorted(addresses)
        return {server["id"] for server in servers}

    def has_size(size):
        shown = api.show(stack)
        assert not shown["stack_status"].endswith("FAILED"), shown["stack_status_reason"]
        outputs = {output["output_key"]: output["output_value"] for output in shown["outputs"]}
        return shown["stack_status"].endswith("COMPLETE") and outputs["servers"] == size

    def trusts():
        return cloud.get("identity", f"/OS-TRUST/trusts?trustor_user_id={cloud.user_id}")["trusts"]

    first = balanced_servers(1)
    send("PUT", f"{METRICS}/{metric}", BUSY)
    both = balanced_servers(2)
    send("PUT", f"{METRICS}/{metric}", IDLE)
    assert balanced_servers(1) == both - first

    # One trust for the stack and one for each alarm. None can be passed on.
    assert [trust["redelegation_count"] for trust in trusts()] == [0, 0, 0]
    api.delete(stack)
    eventually(lambda: not trusts())
