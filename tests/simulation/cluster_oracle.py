"""Assertions on a cluster's workers and multiattach volume, and on the service's trusts."""

from tests.simulation import oracle


def workers(sandbox):
    """The workers' servers."""
    servers = oracle.inventory(sandbox)["servers"].values()
    return [server for server in servers if "worker" in server["metadata"]]


def assert_matches(sandbox, bystanders, design, ids):
    servers = workers(sandbox)
    names = sorted((server["metadata"]["worker"] for server in servers), key=int)
    assert names == design.worker_names(), f"the workers are {names}, not {design.worker_names()}"
    assert {server["status"] for server in servers} <= {"ACTIVE"}
    checked = {"servers": [server["id"] for server in servers], "volumes": []}
    volumes = oracle.inventory(sandbox)["volumes"]
    if design.has_archive:
        archive = volumes[ids[design.path("archive")]]
        assert archive["status"] == "available"
        checked["volumes"].append(archive["id"])
    if design.sharers:
        volume = volumes[ids[design.path("common")]]
        users = sorted(link["server_id"] for link in volume["attachments"])
        wanted = sorted(ids[design.path(f"{name}_server")] for name in design.attached_sharers())
        assert users == wanted, f"the multiattach volume is attached to {users}, not {wanted}"
        assert volume["status"] == ("in-use" if wanted else "available")
        checked["volumes"].append(volume["id"])
    oracle.assert_matches(sandbox, bystanders, design, ids, checked)


def assert_wanted_workers_kept(design, before, requests):
    """A worker's definition never changes, so a finished worker is never replaced."""
    deleted = {
        request.path.rpartition("/")[2] for request in requests if request.method == "DELETE"
    }
    for name in design.worker_names():
        if server := before.get(f"workers/{name}/server"):
            assert server.physical_resource_id not in deleted, f"the worker {name} was deleted"


def assert_trusts(sandbox, stacks):
    trusts = sandbox.inventory().get("trust", [])
    assert len(trusts) == stacks, f"{len(trusts)} trusts for {stacks} stacks"
