"""How Nova and Cinder treat the volumes of a shelved server, and a volume that servers share."""

from tests.support.compute import MISSING, at, new_volume, server_body, server_in, volume_in

NOVA, CINDER = "compute", "block-storage"


def new_server(cloud):
    id = cloud.create(NOVA, "/servers", server_body(cloud), at("2.52"))["id"]
    return server_in(cloud, id, "ACTIVE")["id"]


def attach(cloud, server, volume, **fields):
    body = {"volumeAttachment": {"volumeId": volume, **fields}}
    return cloud.request(NOVA, "POST", f"/servers/{server}/os-volume_attachments", body, at("2.79"))


def records(cloud, volume):
    listed = cloud.call(CINDER, "GET", f"/attachments?volume_id={volume}", None, at("3.27"))
    return {attachment["instance"]: attachment["status"] for attachment in listed["attachments"]}


def test_a_shelved_server_keeps_its_volumes_reserved(cloud):
    kept, to_delete = new_volume(cloud)["id"], new_volume(cloud)["id"]
    server = new_server(cloud)
    path = f"/servers/{server}"
    for volume in (kept, to_delete):
        assert (
            attach(cloud, server, volume, delete_on_termination=volume == to_delete).status == 200
        )
        volume_in(cloud, volume, "in-use")

    cloud.call(NOVA, "POST", f"{path}/action", {"shelve": None})
    shelved = server_in(cloud, server, "SHELVED_OFFLOADED")
    assert len(shelved["os-extended-volumes:volumes_attached"]) == 2
    assert volume_in(cloud, kept, "reserved")["attachments"] == []
    assert records(cloud, kept) == {server: "reserved"}
    assert cloud.request(CINDER, "DELETE", f"/volumes/{kept}").status == 400

    actions = cloud.get(NOVA, f"{path}/os-instance-actions")["instanceActions"]
    request = next(entry["request_id"] for entry in actions if entry["action"] == "attach_volume")
    action = cloud.call(NOVA, "GET", f"{path}/os-instance-actions/{request}", None, at("2.51"))
    assert {bool(event["finish_time"]) for event in action["instanceAction"]["events"]} == {True}

    assert cloud.request(NOVA, "DELETE", f"{path}/os-volume_attachments/{kept}").status == 409
    for volume in (kept, to_delete):
        cloud.call(NOVA, "DELETE", f"{path}/os-volume_attachments/{volume}", None, at("2.20"))
    volume_in(cloud, kept, "available")
    cloud.wait(lambda: cloud.request(CINDER, "GET", f"/volumes/{to_delete}").status == 404)

    assert attach(cloud, server, kept).status == 200
    assert records(cloud, kept) == {server: "attached"}
    cloud.call(NOVA, "POST", f"{path}/action", {"unshelve": None})
    server_in(cloud, server, "ACTIVE")
    volume_in(cloud, kept, "in-use")


def test_a_multiattach_volume_takes_one_change_at_a_time(cloud, admin):
    fields = {"name": admin.unique(), "extra_specs": {"multiattach": "<is> True"}}
    kind = admin.create(CINDER, "/types", {"volume_type": fields})["id"]
    volume = new_volume(cloud, volume_type=kind)["id"]
    first, second = new_server(cloud), new_server(cloud)
    assert attach(cloud, first, volume).status == 200
    volume_in(cloud, volume, "in-use")

    body = {"attachment": {"volume_uuid": volume, "instance_uuid": MISSING}}
    pending = cloud.call(CINDER, "POST", "/attachments", body, at("3.44"))["attachment"]["id"]
    assert attach(cloud, second, volume).status == 400
    detach = f"/servers/{first}/os-volume_attachments/{volume}"
    assert cloud.request(NOVA, "DELETE", detach).status == 400
    cloud.call(CINDER, "DELETE", f"/attachments/{pending}", None, at("3.27"))

    assert attach(cloud, second, volume).status == 200
    cloud.wait(lambda: records(cloud, volume) == {first: "attached", second: "attached"})
    volume_in(cloud, volume, "in-use")
    cloud.call(NOVA, "DELETE", detach)
    cloud.wait(lambda: records(cloud, volume) == {second: "attached"})
    volume_in(cloud, volume, "in-use")
