"""Servers and volumes for tests: raw calls through a `rest.Client`, and pieces of templates."""

from tests.support.world import ref, resource

MISSING = "11111111-1111-4111-8111-111111111111"


def at(version):
    service = "compute" if version.startswith("2.") else "volume"
    return {"OpenStack-API-Version": f"{service} {version}"}


def refusal(reply):
    """The status, the name of the fault and its message."""
    ((name, details),) = reply.json.items()
    return reply.status, name, details["message"]


def cirros(client):
    return client.get("image", "/v2/images?name=cirros")["images"][0]["id"]


def private_network(client):
    return client.get("network", "/v2.0/networks?name=private")["networks"][0]["id"]


def server_body(client, **fields):
    body = {"name": client.unique(), "imageRef": cirros(client), "flavorRef": "1"}
    return {"server": body | {"networks": "none"} | fields}


def server_in(client, id, *statuses):
    def arrived():
        server = client.call("compute", "GET", f"/servers/{id}", headers=at("2.26"))["server"]
        return server["status"] in statuses and not server["OS-EXT-STS:task_state"] and server

    return client.wait(arrived, what=f"server {id} to be {statuses}")


def volume_in(client, id, status, kind="volume"):
    def arrived():
        found = client.get("block-storage", f"/{kind}s/{id}")[kind]
        return found["status"] == status and found

    return client.wait(arrived, what=f"{kind} {id} to be {status}")


def new_volume(client, **fields):
    made = client.create("block-storage", "/volumes", {"volume": {"size": 1} | fields})
    return volume_in(client, made["id"], "available")


def server(**properties):
    """A server for a template, with no network unless it is given one."""
    usual = {"image": "cirros", "flavor": "m1.micro", "networks": [{"allocate_network": "none"}]}
    given = {name: value for name, value in (usual | properties).items() if value is not None}
    return resource("OS::Nova::Server", **given)


def network():
    return {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
    }


def attached_volume(**properties):
    link = {"instance_uuid": ref("server"), "volume_id": ref("volume")}
    return {
        "server": server(),
        "volume": resource("OS::Cinder::Volume", **{"size": 1} | properties),
        "attachment": resource("OS::Cinder::VolumeAttachment", **link),
    }
