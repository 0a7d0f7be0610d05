"""Servers and volumes for tests: raw calls through a `rest.Client`, and pieces of templates."""

from tests.api.service import eventually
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
        current = client.get("block-storage", f"/{kind}s/{id}")[kind]
        return current["status"] == status and current

    return client.wait(arrived, what=f"{kind} {id} to be {status}")


def new_volume(client, **fields):
    volume = client.create("block-storage", "/volumes", {"volume": {"size": 1} | fields})
    return volume_in(client, volume["id"], "available")


def server(**properties):
    """A server for a template. It has no network unless `networks` is given."""
    defaults = {"image": "cirros", "flavor": "m1.micro", "networks": [{"allocate_network": "none"}]}
    given = {name: value for name, value in (defaults | properties).items() if value is not None}
    return resource("OS::Nova::Server", **given)


def network():
    return {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
    }


def attachment(server_name, volume="volume"):
    link = {"instance_uuid": ref(server_name), "volume_id": ref(volume)}
    return resource("OS::Cinder::VolumeAttachment", **link)


def shared_volume(volume_type, *attached):
    """Two servers, and a multiattach volume that is attached to the named servers."""
    volume = resource("OS::Cinder::Volume", size=1, volume_type=volume_type)
    links = {f"on_{name}": attachment(name) for name in attached}
    return {"first": server(), "second": server(), "volume": volume, **links}


def booted_from(volume_id, **properties):
    root = {"volume_id": volume_id, "delete_on_termination": True}
    return server(image=None, block_device_mapping_v2=[root], user_data_format="RAW", **properties)


def attached_volume(**properties):
    return {
        "server": server(),
        "volume": resource("OS::Cinder::Volume", **{"size": 1} | properties),
        "attachment": attachment("server"),
    }


class ManualChanges:
    """Changes the sandbox as another user would, for tests that run in real time."""

    def __init__(self, sandbox):
        self.sandbox = sandbox

    def nova(self, method, path, body=None):
        return self.sandbox.call("compute", method, f"/v2.1{path}", body, headers=at("2.60"))

    def cinder(self, method, path, body=None, cloud="lab"):
        return self.sandbox.call("block-storage", method, f"/v3{path}", body, cloud=cloud)

    def server(self, id):
        return self.nova("GET", f"/servers/{id}")["server"]

    def volume(self, id):
        return self.cinder("GET", f"/volumes/{id}")["volume"]

    def attached_to(self, volume):
        return [attachment["server_id"] for attachment in self.volume(volume)["attachments"]]

    def multiattach_type(self):
        fields = {"name": "shared", "extra_specs": {"multiattach": "<is> True"}}
        self.cinder("POST", "/types", {"volume_type": fields}, cloud="lab-admin")
        return "shared"

    def grow(self, volume, size):
        self.cinder("POST", f"/volumes/{volume}/action", {"os-extend": {"new_size": size}})
        eventually(lambda: self.volume(volume)["status"] == "available")

    def shelve_with(self, server, volume):
        body = {"volumeAttachment": {"volumeId": volume}}
        self.nova("POST", f"/servers/{server}/os-volume_attachments", body)
        eventually(lambda: self.volume(volume)["status"] == "in-use")
        self.nova("POST", f"/servers/{server}/action", {"shelve": None})
        eventually(lambda: self.server(server)["status"] == "SHELVED_OFFLOADED")
