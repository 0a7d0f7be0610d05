"""Raw calls to Nova, Cinder and Glance, for tests that hold a `rest.Client`."""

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
