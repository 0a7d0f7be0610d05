"""Swift: containers, listings, bulk deletion, temporary URLs and versions."""

import hmac
from urllib.parse import urlsplit

import pytest

SWIFT = "object-store"
TEXT = {"Content-Type": "text/plain"}


def names(cloud, container, query=""):
    return [entry.get("name") or entry["subdir"] for entry in cloud.get(SWIFT, container + query)]


def put(cloud, path, data=b"x", headers=None):
    return cloud.request(SWIFT, "PUT", path, data, headers).status


@pytest.fixture
def container(cloud):
    def remove():
        unversion = {"X-Remove-Versions-Location": "x", "X-Remove-History-Location": "x"}
        if cloud.request(SWIFT, "POST", path, headers=unversion).status != 404:
            for name in names(cloud, path):
                cloud.call(SWIFT, "DELETE", f"{path}/{name}")
            cloud.call(SWIFT, "DELETE", path)

    path = "/" + cloud.unique()
    assert put(cloud, path, b"") == 201
    cloud.defer(remove)
    return path


def test_a_second_put_is_accepted_and_merges_metadata(cloud, container):
    assert put(cloud, container, b"", {"X-Container-Meta-A": "1", "X-Container-Meta-B": "2"}) == 202
    cloud.call(
        SWIFT, "POST", container, headers={"X-Container-Meta-A": "", "X-Container-Read": "a:b, c:d"}
    )
    headers = cloud.request(SWIFT, "HEAD", container).headers
    assert "x-container-meta-a" not in headers
    assert (headers["x-container-meta-b"], headers["x-container-read"]) == ("2", "a:b,c:d")


def test_a_missing_object_gets_a_page_that_names_nothing(cloud, container):
    for path in (container + "-not", container + "/not"):
        reply = cloud.request(SWIFT, "GET", path)
        assert reply.status == 404
        assert (
            reply.content
            == b"<html><h1>Not Found</h1><p>The resource could not be found.</p></html>"
        )
    assert put(cloud, container + "-not/object") == 404


def test_a_container_with_objects_cannot_be_deleted(cloud, container):
    put(cloud, container + "/a", b"four")
    assert cloud.request(SWIFT, "DELETE", container).status == 409
    headers = cloud.request(SWIFT, "HEAD", container).headers
    assert (headers["x-container-object-count"], headers["x-container-bytes-used"]) == ("1", "4")


def test_listings_page_by_name(cloud, container):
    assert cloud.request(SWIFT, "GET", container, headers={"Accept": None}).status == 204
    for name in ("c", "a", "b/1", "b/2"):
        put(cloud, f"{container}/{name}")
    assert names(cloud, container, "?limit=2") == ["a", "b/1"]
    assert names(cloud, container, "?marker=b/1") == ["b/2", "c"]
    assert names(cloud, container, "?delimiter=/") == ["a", "b/", "c"]
    assert names(cloud, container, "?prefix=b/") == ["b/1", "b/2"]
    assert cloud.request(SWIFT, "GET", container + "?limit=10001").status == 412


def test_bulk_deletion_reports_its_outcome_in_the_body(cloud, container):
    def delete(text):
        return cloud.call(SWIFT, "POST", "?bulk-delete", text.encode(), TEXT)

    root = cloud.endpoint(SWIFT).partition("/v1/")[0]
    limit = cloud.get(SWIFT, root + "/info")["bulk_delete"]["max_deletes_per_request"]
    put(cloud, container + "/a%20b")
    assert delete(f"{container}/a%20b\n" * (limit + 1))["Response Status"].startswith("413")
    refused = delete(f"{container[1:]}\n{container}/absent\n")
    assert (refused["Errors"], refused["Number Not Found"]) == (
        [[container[1:], "409 Conflict"]],
        1,
    )
    assert delete(f"{container}/a%20b\n{container}\n")["Number Deleted"] == 2


def test_others_need_an_acl(cloud, alt, container):
    put(cloud, container + "/a")
    url = cloud.endpoint(SWIFT) + container + "/a"
    assert alt.request(SWIFT, "GET", url).status == 403
    assert cloud.request(SWIFT, "GET", url, headers={"X-Auth-Token": None}).status == 401
    cloud.call(SWIFT, "POST", container, headers={"X-Container-Read": ".r:*"})
    assert cloud.request(SWIFT, "GET", url, headers={"X-Auth-Token": None}).content == b"x"
    assert (
        cloud.request(SWIFT, "POST", container, headers={"X-Container-Write": ".r:*"}).status == 400
    )


def test_a_temporary_url_allows_one_method_until_it_expires(cloud, container):
    def send(method, signed_for, seconds):
        expires = int(cloud.transport.now() + seconds)
        text = f"{signed_for}\n{expires}\n{urlsplit(cloud.endpoint(SWIFT)).path}{container}/a"
        signature = hmac.digest(b"key", text.encode(), "sha256").hex()
        url = f"{container}/a?temp_url_sig={signature}&temp_url_expires={expires}"
        return cloud.request(SWIFT, method, url, b"", {"X-Auth-Token": None}).status

    cloud.call(SWIFT, "POST", container, headers={"X-Container-Meta-Temp-URL-Key": "key"})
    assert [send("PUT", "PUT", 60), send("GET", "PUT", 60), send("PUT", "PUT", -60)] == [
        201,
        401,
        401,
    ]


def test_versions_are_archived_and_restored(cloud, container):
    cloud.call(SWIFT, "POST", container, headers={"X-Versions-Location": container[1:]})
    put(cloud, container + "/ab", b"1")
    stamp = cloud.request(SWIFT, "GET", container + "/ab").headers["x-timestamp"]
    put(cloud, container + "/ab", b"2")
    assert cloud.request(SWIFT, "GET", container + "/ab").headers["x-timestamp"] > stamp
    assert names(cloud, container) == [f"002ab/{stamp}", "ab"]
    cloud.call(SWIFT, "DELETE", container + "/ab")
    assert names(cloud, container) == ["ab"]
    assert cloud.request(SWIFT, "GET", container + "/ab").content == b"1"
