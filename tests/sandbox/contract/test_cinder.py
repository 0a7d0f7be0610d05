import pytest

from tests.support.compute import MISSING, at, new_volume, refusal, volume_in

CINDER = "block-storage"


def act(client, id, name, **arguments):
    return client.request(CINDER, "POST", f"/volumes/{id}/action", {name: arguments})


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"size": None}, 400),
        ({"volume_type": "none"}, 404),
        ({"imageRef": MISSING}, 400),
        ({"snapshot_id": MISSING}, 404),
        ({"source_volid": MISSING}, 404),
        ({"availability_zone": "none"}, 400),
        ({"multiattach": True}, 400),
        ({"metadata": {"a": 1}}, 400),
    ],
)
def test_a_bad_volume_is_refused(cloud, fields, status):
    body = {"volume": {"size": 1} | fields}
    assert cloud.request(CINDER, "POST", "/volumes", body, at("3.53")).status == status


def test_a_quota_error_looks_like_throttling(alt):
    reply = alt.request(CINDER, "POST", "/volumes", {"volume": {"size": 5000}})
    assert refusal(reply)[:2] == (413, "overLimit")
    assert reply.headers["retry-after"] == "0"


def test_a_volume_grows_and_its_snapshot_blocks_deletion(cloud):
    id = new_volume(cloud, metadata={"a": "b"})["id"]
    assert act(cloud, id, "os-extend", new_size=1).status == 400
    assert act(cloud, id, "os-retype", new_type="__DEFAULT__").status == 400
    assert act(cloud, id, "os-extend", new_size=2).status == 202
    assert volume_in(cloud, id, "available")["size"] == 2
    assert act(cloud, id, "os-update_readonly_flag", readonly=True).status == 202
    assert volume_in(cloud, id, "available")["metadata"] == {"a": "b", "readonly": "True"}
    snapshot = cloud.create(CINDER, "/snapshots", {"snapshot": {"volume_id": id}})["id"]
    volume_in(cloud, snapshot, "available", "snapshot")
    assert "have snapshots" in refusal(cloud.request(CINDER, "DELETE", f"/volumes/{id}"))[2]
    listed = cloud.get(CINDER, f"/snapshots/detail?volume_id={id}")["snapshots"]
    assert [item["id"] for item in listed] == [snapshot]


def test_stuck_volumes(cloud, admin):
    id = new_volume(cloud)["id"]
    path = f"/volumes/{id}"
    act(cloud, id, "os-reserve")
    volume_in(cloud, id, "attaching")
    assert cloud.request(CINDER, "DELETE", path).status == 400
    act(cloud, id, "os-unreserve")

    body = {"attachment": {"volume_uuid": id, "instance_uuid": MISSING}}
    attachment = cloud.call(CINDER, "POST", "/attachments", body, at("3.44"))["attachment"]["id"]
    assert volume_in(cloud, id, "reserved")["attachments"] == []
    cloud.call(CINDER, "DELETE", f"/attachments/{attachment}", None, at("3.44"))
    volume_in(cloud, id, "available")

    assert act(cloud, id, "os-reset_status", status="error_deleting").status == 403
    act(admin, id, "os-reset_status", status="error_deleting")
    assert cloud.request(CINDER, "DELETE", path).status == 400
    assert act(cloud, id, "os-force_delete").status == 403
    assert act(admin, id, "os-force_delete").status == 202
    cloud.wait(lambda: cloud.request(CINDER, "GET", path).status == 404)


def test_a_private_encrypted_type_with_qos(cloud, admin):
    body = {"volume_type": {"name": admin.unique(), "os-volume-type-access:is_public": False}}
    id = admin.create(CINDER, "/types", body)["id"]
    path = f"/types/{id}"

    def twice(method, where, body=None):
        return [admin.request(CINDER, method, where, body).status for _ in "12"]

    assert admin.request(CINDER, "POST", "/types", body).status == 409
    assert cloud.request(CINDER, "GET", path).status == 404
    access = {"addProjectAccess": {"project": cloud.project_id}}
    assert twice("POST", f"{path}/action", access) == [202, 409]
    assert cloud.request(CINDER, "GET", path).status == 200

    assert admin.get(CINDER, f"{path}/encryption") == {}
    encryption = {"encryption": {"provider": "luks", "control_location": "front-end"}}
    assert twice("POST", f"{path}/encryption", encryption) == [200, 400]
    assert twice("DELETE", f"{path}/encryption/provider") == [202, 404]

    specs = {"qos_specs": {"name": admin.unique(), "iops": "1", "consumer": "both"}}
    created = admin.call(CINDER, "POST", "/qos-specs", specs)["qos_specs"]
    qos = f"/qos-specs/{created['id']}"
    admin.defer(admin.request, CINDER, "DELETE", f"{qos}?force=true")
    assert (created["consumer"], created["specs"]) == ("both", {"iops": "1"})
    assert twice("GET", f"{qos}/associate?vol_type_id={id}") == [202, 202]
    assert refusal(admin.request(CINDER, "DELETE", qos))[::2] == (400, "Qos specs still in use.")
    assert admin.request(CINDER, "PUT", f"{qos}/delete_keys", {"keys": ["none"]}).status == 404
