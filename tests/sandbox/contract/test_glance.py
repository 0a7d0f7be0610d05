from tests.support.compute import MISSING

PATCH = {"Content-Type": "application/openstack-images-v2.1-json-patch"}


def test_only_the_message_tells_a_missing_image_from_a_missing_route(cloud):
    image, route = (cloud.request("image", "GET", p) for p in (f"/v2/images/{MISSING}", "/v2/no"))
    assert image.status == route.status == 404
    assert image.json.keys() == route.json.keys()
    assert image.json["message"].startswith(f"No image found with ID {MISSING}")


def test_an_image_from_its_creation_to_its_sharing(cloud, alt):
    name = cloud.unique()
    fields = {"name": name, "disk_format": "raw", "container_format": "bare", "tags": [name]}
    image = cloud.create("image", "/v2/images", fields)
    path = image["self"]

    def patch(op, field, **value):
        change = {"op": op, "path": f"/{field}"} | value
        return cloud.request("image", "PATCH", path, [change], PATCH).status

    assert (image["status"], image["visibility"]) == ("queued", "shared")
    assert cloud.request("image", "POST", "/v2/images", {"id": image["id"]}).status == 409
    assert cloud.request("image", "POST", f"{path}/actions/deactivate").status == 403
    cloud.call(
        "image", "PUT", f"{path}/file", bytes(8), {"Content-Type": "application/octet-stream"}
    )
    cloud.call("image", "POST", f"{path}/actions/deactivate")
    (listed,) = cloud.get("image", f"/v2/images?tag={name}")["images"]
    assert (listed["status"], listed["size"]) == ("deactivated", 8)

    assert patch("remove", "none") == 409
    assert patch("add", "visibility", value="public") == 403
    assert patch("add", "colour", value=1) == 400
    assert patch("add", "colour", value=name) == 200
    assert len(cloud.get("image", f"/v2/images?colour={name}")["images"]) == 1
    patch("add", "protected", value=True)
    protected = cloud.request("image", "DELETE", path)
    patch("replace", "protected", value=False)
    assert protected.status == 403

    assert alt.request("image", "GET", path).status == 404
    member = {"member": alt.project_id}
    assert [cloud.request("image", "POST", f"{path}/members", member).status for _ in "12"] == [
        200,
        409,
    ]
    assert alt.request("image", "GET", path).status == 200
    assert alt.get("image", f"/v2/images?name={name}")["images"] == []


def test_a_listing_is_paged_by_a_relative_link(cloud):
    first = cloud.get("image", "/v2/images?limit=1&visibility=public")
    second = cloud.get("image", first["next"])
    assert first["images"][0]["id"] != second["images"][0]["id"]
