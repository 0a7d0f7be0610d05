"""Barbican: secrets, containers and orders, which are known by URL."""

import pytest

KEYS = "key-manager"
TEXT = {"payload": " text\n", "payload_content_type": "text/plain"}


def create(cloud, noun, body):
    url = cloud.call(KEYS, "POST", f"/v1/{noun}s", body)[f"{noun}_ref"]
    cloud.defer(cloud.remove, KEYS, url)
    return url


def test_a_payload_is_trimmed_and_only_its_project_reads_it(cloud, alt):
    url = create(cloud, "secret", TEXT)
    assert (
        cloud.request(KEYS, "GET", url + "/payload", headers={"Accept": "*/*"}).content == b"text"
    )
    assert cloud.request(KEYS, "GET", url + "/payload").status == 406
    assert alt.request(KEYS, "GET", url).status == 403
    cloud.call(KEYS, "DELETE", url)
    assert cloud.request(KEYS, "GET", url).json["description"] == "Secret not found."
    assert cloud.request(KEYS, "GET", "/v1/nothing").json["description"] == ""


@pytest.mark.parametrize(
    ("noun", "body"),
    [
        ("secret", {"payload": "x"}),
        ("secret", {"payload": "eA==", "payload_content_type": "application/octet-stream"}),
        ("secret", {"expiration": "2001-01-01T00:00:00"}),
        ("secret", {"bit_length": 0}),
        ("order", {"type": "certificate", "meta": {"request_type": "simple-cmc"}}),
        ("order", {"type": "key", "meta": {"algorithm": "aes"}}),
    ],
)
def test_a_bad_body_is_refused(cloud, noun, body):
    assert cloud.request(KEYS, "POST", f"/v1/{noun}s", body).status == 400


def test_listings_page_by_offset_and_match_names_as_patterns(cloud):
    name = cloud.unique()
    created = {create(cloud, "secret", {"name": f"{name}-{n}"}) for n in range(2)}
    first = cloud.get(KEYS, f"/v1/secrets?name={name}-_&limit=1")
    second = cloud.get(KEYS, first["next"])
    assert {secret["secret_ref"] for secret in first["secrets"] + second["secrets"]} == created
    assert "next" not in second


def test_a_container_loses_a_secret_that_is_deleted(cloud):
    references = [{"name": "private_key", "secret_ref": create(cloud, "secret", TEXT)}]
    half = cloud.request(KEYS, "POST", "/v1/containers", {"type": "rsa", "secret_refs": references})
    assert half.status == 400
    url = create(cloud, "container", {"type": "generic", "secret_refs": references})
    assert cloud.get(KEYS, url)["secret_refs"] == references
    cloud.call(KEYS, "DELETE", references[0]["secret_ref"])
    assert cloud.get(KEYS, url)["secret_refs"] == []


def test_an_order_makes_a_secret_that_outlives_it(cloud):
    def order(algorithm):
        meta = {"algorithm": algorithm, "bit_length": 256}
        url = create(cloud, "order", {"type": "key", "meta": meta})
        cloud.wait(lambda: cloud.get(KEYS, url)["status"] != "PENDING")
        return cloud.get(KEYS, url)

    assert order("unheard-of")["status"] == "ERROR"
    filled = order("aes")
    cloud.defer(cloud.remove, KEYS, filled["secret_ref"])
    cloud.call(KEYS, "DELETE", filled["order_ref"])
    assert cloud.get(KEYS, filled["secret_ref"])["secret_type"] == "symmetric"


def test_an_empty_secret_takes_its_payload_once(cloud):
    url = create(cloud, "secret", {"name": cloud.unique()})
    assert "content_types" not in cloud.get(KEYS, url)
    puts = [cloud.request(KEYS, "PUT", url, b"text", {"Content-Type": "text/plain"}) for _ in "12"]
    assert [reply.status for reply in puts] == [204, 409]
    assert cloud.get(KEYS, url)["content_types"] == {"default": "text/plain"}
