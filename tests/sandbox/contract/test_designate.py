"""Designate: zones, record sets, their pending states and their refusals."""

import pytest

DNS = "dns"


def refusal(reply):
    return reply.status, reply.json["type"]


@pytest.fixture
def zone(cloud):
    return cloud.create(
        DNS, "/v2/zones", {"name": f"{cloud.unique()}.example.", "email": "a@b.org"}
    )


def test_a_zone_is_pending_then_active_and_its_name_is_unique(cloud, alt, zone):
    path = f"/v2/zones/{zone['id']}"
    assert (zone["status"], zone["action"], zone["ttl"]) == ("PENDING", "CREATE", 3600)
    cloud.wait(lambda: cloud.get(DNS, path)["status"] == "ACTIVE")
    again = cloud.request(DNS, "POST", "/v2/zones", {"name": zone["name"], "email": "a@b.org"})
    assert refusal(again) == (409, "duplicate_zone")
    assert refusal(alt.request(DNS, "GET", path)) == (404, "zone_not_found")
    assert refusal(cloud.request(DNS, "PATCH", path, {"name": "a.b."})) == (400, "invalid_object")
    assert refusal(cloud.request(DNS, "GET", "/v2/nothing")) == (404, "not_found")
    assert refusal(cloud.request(DNS, "GET", "/v2/zones/name")) == (400, "invalid_uuid")

    cloud.create(DNS, "/v2/zones", {"name": f"sub.{zone['name']}", "email": "a@b.org"})
    assert refusal(cloud.request(DNS, "DELETE", path)) == (400, "zone_has_sub_zone")


def test_record_sets_are_checked_paged_and_deleted(cloud, zone):
    path, name = f"/v2/zones/{zone['id']}/recordsets", f"www.{zone['name']}"
    good = {"name": name, "type": "A", "records": ["192.0.2.1"]}
    created = cloud.call(DNS, "POST", path, good)
    for change, expected in [
        ({}, (409, "duplicate_recordset")),
        ({"name": "www"}, (400, "invalid_object")),
        ({"name": "www.elsewhere."}, (400, "invalid_recordset_location")),
        ({"type": "CNAME", "records": ["a.b."]}, (400, "invalid_recordset_location")),
        ({"name": f"a.{name}", "records": ["nonsense"]}, (400, "invalid_object")),
        ({"type": "MX", "records": ["mail.example."]}, (400, "invalid_object")),
    ]:
        assert refusal(cloud.request(DNS, "POST", path, good | change)) == expected, change

    first = cloud.get(DNS, path + "?limit=2")
    rest = cloud.get(DNS, first["links"]["next"])
    assert {recordset["type"] for recordset in first["recordsets"] + rest["recordsets"]} == {
        "NS",
        "SOA",
        "A",
    }
    assert refusal(cloud.request(DNS, "GET", path + "?colour=red")) == (400, "bad_request")

    assert cloud.request(DNS, "DELETE", f"{path}/{created['id']}").status == 202
    assert refusal(cloud.request(DNS, "GET", f"{path}/{created['id']}")) == (
        404,
        "recordset_not_found",
    )
