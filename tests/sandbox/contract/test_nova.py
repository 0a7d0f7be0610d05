import base64

import pytest

from tests.support.compute import (
    MISSING,
    at,
    cirros,
    new_volume,
    private_network,
    refusal,
    server_body,
    server_in,
    volume_in,
)

NOVA = "compute"
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
SWAP = {"source_type": "blank", "destination_type": "local", "volume_size": 1, "boot_index": -1}


def act(client, id, **action):
    return client.request(NOVA, "POST", f"/servers/{id}/action", action)


def test_a_missing_object_is_told_from_a_missing_route(cloud):
    for path in (f"/servers/{MISSING}", "/flavors/none", "/os-keypairs/none"):
        assert refusal(cloud.request(NOVA, "GET", path))[:2] == (404, "itemNotFound")
    reply = cloud.request(NOVA, "GET", "/nowhere")
    assert (reply.status, reply.json["title"]) == (404, "Not Found")
    assert cloud.request(NOVA, "GET", "/flavors", headers=at("2.200")).status == 406


@pytest.mark.parametrize(
    ("fields", "version", "words"),
    [
        ({"imageRef": MISSING}, "2.67", "Can not find requested image"),
        ({"imageRef": ""}, "2.67", "Missing imageRef"),
        ({"flavorRef": "none"}, "2.67", "Flavor none could not be found"),
        ({"key_name": "none"}, "2.67", "Invalid key_name"),
        ({"networks": [{"port": MISSING}]}, "2.67", "Port id"),
        ({"networks": [{"uuid": MISSING}]}, "2.67", f"Network {MISSING} could not be found"),
        ({"availability_zone": "none"}, "2.67", "availability zone is not available"),
        ({"metadata": {"a": 1}}, "2.67", "is not of type 'string'"),
        ({"user_data": base64.b64encode(bytes(50_000)).decode()}, "2.67", "user_data"),
        ({"tags": ["a"]}, "2.51", "'tags' was unexpected"),
        ({"tags": ["a,b"]}, "2.52", "does not match"),
        ({"personality": []}, "2.57", "'personality' was unexpected"),
        ({"block_device_mapping_v2": [SWAP]}, "2.67", "Boot sequence"),
        ({}, "2.36", "networks"),
    ],
)
def test_a_bad_server_is_refused_at_once(cloud, fields, version, words):
    reply = cloud.request(NOVA, "POST", "/servers", server_body(cloud, **fields), at(version))
    status, name, message = refusal(reply)
    assert (status, name) == (400, "badRequest")
    assert words in message


def test_a_server_with_ports_and_a_volume(cloud):
    network = private_network(cloud)
    given = cloud.create("network", "/v2.0/ports", {"port": {"network_id": network}})["id"]
    volume = new_volume(cloud)["id"]
    body = server_body(cloud, networks=[{"port": given}, {"uuid": network}], tags=["t"])
    id = cloud.create(NOVA, "/servers", body, at("2.52"))["id"]
    path = f"/servers/{id}"
    assert "vm_state building" in refusal(act(cloud, id, suspend=None))[2]
    server = server_in(cloud, id, "ACTIVE")
    assert [item["OS-EXT-IPS:type"] for item in server["addresses"]["private"]] == ["fixed"] * 2
    assert (server["tags"], server["flavor"]["id"]) == (["t"], "1")

    ports = cloud.get("network", f"/v2.0/ports?device_id={id}")["ports"]
    assert [port["device_owner"] for port in ports] == ["compute:nova"] * 2
    (created_port,) = {port["id"] for port in ports} - {given}
    assert cloud.request(NOVA, "POST", "/servers", body, at("2.52")).status == 409
    again = {"interfaceAttachment": {"port_id": given}}
    assert cloud.request(NOVA, "POST", f"{path}/os-interface", again).status == 409
    assert cloud.request(NOVA, "DELETE", f"{path}/os-interface/{MISSING}").status == 202

    attach = {"volumeAttachment": {"volumeId": volume, "device": "/dev/vdc"}}
    link = cloud.call(NOVA, "POST", f"{path}/os-volume_attachments", attach)["volumeAttachment"]
    assert (link["id"], link["device"]) == (volume, "/dev/sdc")
    (attachment,) = volume_in(cloud, volume, "in-use")["attachments"]
    assert attachment["server_id"] == id
    assert cloud.request(NOVA, "POST", f"{path}/os-volume_attachments", attach).status == 400
    assert cloud.request("block-storage", "DELETE", f"/volumes/{volume}").status == 400
    behind_nova = f"/attachments/{attachment['attachment_id']}"
    assert cloud.request("block-storage", "DELETE", behind_nova, None, at("3.27")).status == 409

    assert "must change flavor" in refusal(act(cloud, id, resize={"flavorRef": "1"}))[2]
    assert act(cloud, id, confirmResize=None).status == 409
    assert act(cloud, id, resize={"flavorRef": "2"}).status == 202
    assert server_in(cloud, id, "VERIFY_RESIZE")["flavor"]["id"] == "2"
    assert act(cloud, id, confirmResize=None).status == 204
    server_in(cloud, id, "ACTIVE")
    assert act(cloud, id, rebuild={"imageRef": cirros(cloud)}).json["server"]["status"] == "REBUILD"
    server_in(cloud, id, "ACTIVE")

    console = {"remote_console": {"protocol": "vnc", "type": "novnc"}}
    assert cloud.request(NOVA, "POST", f"{path}/remote-consoles", console, at("2.8")).status == 400
    act(cloud, id, lock=None)
    locked = cloud.request(NOVA, "DELETE", path)
    act(cloud, id, unlock=None)
    assert refusal(locked) == (409, "conflictingRequest", f"Instance {id} is locked")

    name = body["server"]["name"]
    listing = f"/servers/detail?name={name}&uuid={MISSING}"
    assert [item["id"] for item in cloud.get(NOVA, listing)["servers"]] == [id]
    cloud.remove(NOVA, path)
    assert cloud.get(NOVA, listing)["servers"] == []
    (deleted,) = cloud.get(NOVA, f"{listing}&changes-since=2020-01-01T00:00:00Z")["servers"]
    assert deleted["status"] == "DELETED"
    assert cloud.get("network", f"/v2.0/ports/{given}")["port"]["device_id"] == ""
    assert cloud.request("network", "GET", f"/v2.0/ports/{created_port}").status == 404
    volume_in(cloud, volume, "available")


def test_the_second_server_of_an_anti_affinity_group_finds_no_host(cloud):
    group = {"server_group": {"name": cloud.unique(), "policy": "anti-affinity"}}
    assert cloud.request(NOVA, "POST", "/os-server-groups", group).status == 400
    id = cloud.create(NOVA, "/os-server-groups", group, at("2.64"))["id"]
    for status in ("ACTIVE", "ERROR"):
        body = server_body(cloud) | {"os:scheduler_hints": {"group": id}}
        server = server_in(cloud, cloud.create(NOVA, "/servers", body, at("2.37"))["id"], status)
    assert "No valid host" in server["fault"]["message"]


def test_key_pairs(cloud):
    name = cloud.unique()

    def post(version, **fields):
        body = {"keypair": {"name": name} | fields}
        return cloud.request(NOVA, "POST", "/os-keypairs", body, at(version))

    assert "'public_key' is a required property" in refusal(post("2.92"))[2]
    assert "failed to generate fingerprint" in refusal(post("2.2", public_key="ssh-rsa x"))[2]
    assert post("2.10", public_key=KEY, name="a.b").status == 400
    created = post("2.2", public_key=KEY)
    cloud.defer(cloud.remove, NOVA, f"/os-keypairs/{name}")
    assert created.status == 201
    assert created.json["keypair"]["fingerprint"].startswith("0f:a2:0a:d7")
    assert post("2.2", public_key=KEY).status == 409
    assert name in [item["keypair"]["name"] for item in cloud.get(NOVA, "/os-keypairs")["keypairs"]]


def test_a_private_flavor_and_the_quota_that_it_exceeds(alt, admin):
    fields = {"name": admin.unique(), "ram": 64, "vcpus": 21, "disk": 1}
    body = {"flavor": fields | {"os-flavor-access:is_public": False}}
    assert alt.request(NOVA, "POST", "/flavors", body).status == 403
    id = admin.create(NOVA, "/flavors", body)["id"]
    assert admin.request(NOVA, "POST", "/flavors", body).status == 409
    assert alt.request(NOVA, "GET", f"/flavors/{id}").status == 404
    assert id not in [item["id"] for item in admin.get(NOVA, "/flavors")["flavors"]]
    assert id in [item["id"] for item in admin.get(NOVA, "/flavors?is_public=None")["flavors"]]
    access = {"addTenantAccess": {"tenant": alt.project_id}}
    statuses = [admin.request(NOVA, "POST", f"/flavors/{id}/action", access).status for _ in "12"]
    assert statuses == [200, 409]
    reply = alt.request(NOVA, "POST", "/servers", server_body(alt, flavorRef=id), at("2.37"))
    assert reply.status == 403
    assert refusal(reply)[2].startswith("Quota exceeded for cores")
    assert alt.get(NOVA, "/limits")["limits"]["absolute"]["maxTotalCores"] == 20


def test_a_listing_is_paged(cloud):
    first = cloud.get(NOVA, "/flavors?limit=2")
    second = cloud.get(NOVA, first["flavors_links"][0]["href"])
    assert len({item["id"] for item in first["flavors"] + second["flavors"]}) == 4


def test_aggregates(cloud, admin):
    assert cloud.request(NOVA, "GET", "/os-aggregates").status == 403
    body = {"aggregate": {"name": admin.unique()}}
    path = f"/os-aggregates/{admin.create(NOVA, '/os-aggregates', body)['id']}"
    assert admin.request(NOVA, "POST", "/os-aggregates", body).status == 409
    assert admin.request(NOVA, "POST", f"{path}/action", {"add_host": {"host": "x"}}).status == 404
    no_zone = {"availability_zone": None}
    assert admin.request(NOVA, "PUT", path, {"aggregate": no_zone}).status == 400
    unset = {"set_metadata": {"metadata": no_zone}}
    assert admin.request(NOVA, "POST", f"{path}/action", unset).status == 400
    admin.call(NOVA, "POST", f"{path}/action", {"add_host": {"host": "lab"}})
    occupied = admin.request(NOVA, "DELETE", path)
    admin.call(NOVA, "POST", f"{path}/action", {"remove_host": {"host": "lab"}})
    assert occupied.status == 400
