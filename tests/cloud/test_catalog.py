"""Where requests go: endpoints, versions, paths and pages."""

import asyncio

import pytest

from stoker.cloud import Connection
from stoker.model import errors
from stoker.model.clock import run_virtual
from stoker.model.cloud import Collection
from tests.cloud.scripted import BARE_404, PORTS, ScriptedTransport, neutron_error, token_body

OK = (200, {})
NOVA = {
    "versions": [{"id": "v2.0", "version": ""}, {"version": "2.60", "min_version": "2.1"}],
}


def read(service):
    return lambda cloud: cloud.request(service, "GET", "/x")


@pytest.mark.parametrize(
    ("service", "listed_as", "endpoint", "root"),
    [
        ("network", "network", "http://h:9696/", "http://h:9696/v2.0"),
        ("network", "network", "http://v2/networking/v2.0", "http://v2/networking/v2.0"),
        ("compute", "compute", "http://h/compute/v2/p1", "http://h/compute/v2.1/p1"),
        ("block-storage", "volumev3", "http://h/volume/v3/p1", "http://h/volume/v3/p1"),
        ("block-storage", "block-storage", "http://h/v3", "http://h/v3"),
        ("identity", "identity", "http://h/identity", "http://h/identity/v3"),
        ("load-balancer", "load-balancer", "http://h/v2.0", "http://h/v2"),
        ("object-store", "object-store", "http://h/swift/v1/AUTH_p", "http://h/swift/v1/AUTH_p"),
        ("workflow", "workflowv2", "http://h/v2", "http://h/v2"),
        ("shared-file-system", "sharev2", "http://h/v2/p1", "http://h/v2/p1"),
    ],
)
def test_the_versioned_root_costs_no_request(service, listed_as, endpoint, root):
    transport = ScriptedTransport(OK, token=token_body({listed_as: endpoint}))
    transport.run(read(service))
    assert [request.url for request in transport.sent] == [f"{root}/x"]


def test_a_service_that_the_catalog_lacks_is_absent():
    assert ScriptedTransport().run(lambda cloud: cloud.endpoint("alarming")) is None
    assert ScriptedTransport().run(lambda cloud: cloud.supports("baremetal", "1.50")) is False
    with pytest.raises(errors.ServiceAbsent, match="no alarming service in region One"):
        ScriptedTransport().run(read("alarming"))


def test_interfaces_and_overrides_do_not_change_the_public_endpoint():
    settings = {"interface": "internalURL", "volume_endpoint_override": "http://o/%(project_id)s"}

    def endpoints(cloud):
        asked = [("network",), ("network", "public"), ("block-storage",), ("volumev3", "public")]
        return [cloud.endpoint(*arguments) for arguments in asked]

    assert ScriptedTransport().run(endpoints, settings=settings) == [
        "http://internal.network",
        "http://network",
        "http://o/p1",
        "http://volume/v3/p1",
    ]


def test_the_first_listed_interface_that_the_catalog_has_is_used():
    settings = {"interface": ["admin", "internal", "public"], "image_interface": "public"}
    found = ScriptedTransport().run(
        lambda cloud: (cloud.endpoint("network"), cloud.endpoint("image")), settings=settings
    )
    assert found == ("http://internal.network", "http://image")


@pytest.mark.parametrize(
    ("settings", "url"),
    [
        ({}, None),
        ({"object_store_region_name": "Storage"}, "http://two.swift"),
        ({"object_store_endpoint_override": "http://o"}, "http://o"),
    ],
)
def test_a_service_outside_the_region_serves_stoker_and_guests(settings, url):
    body = token_body({"network": "http://network"})
    body["token"]["catalog"] += token_body({"object-store": "http://swift"}, ["Storage"])["token"][
        "catalog"
    ]

    def endpoints(cloud):
        return cloud.endpoint("object-store"), cloud.endpoint("object-store", "public")

    transport = ScriptedTransport(token=body)
    assert transport.run(endpoints, settings=settings, region="One") == (url, url)


@pytest.mark.parametrize(
    ("settings", "url"),
    [
        ({}, "http://first"),
        ({"compute_service_name": "second"}, "http://second"),
        ({"compute_service_type": "compute_legacy"}, "http://third"),
        ({"has_compute": False}, None),
    ],
)
def test_settings_choose_among_services(settings, url):
    body = token_body({})
    for name, type in (("first", "compute"), ("second", "compute"), ("third", "compute_legacy")):
        [service] = token_body({type: f"http://{name}"})["token"]["catalog"]
        body["token"]["catalog"].append(service | {"name": name})
    transport = ScriptedTransport(token=body)
    assert transport.run(lambda cloud: cloud.endpoint("compute"), settings=settings) == url


def test_another_region_shares_the_token_but_not_the_overrides():
    transport = ScriptedTransport(OK, token=token_body(regions=("One", "Two")))
    settings = {"network_endpoint_override": "http://o"}
    transport.run(lambda c: read("network")(c.in_region("Two")), region="One", settings=settings)
    assert transport.sent[0].url == "http://two.network/v2.0/x"
    assert len(transport.sign_ins) == 1


@pytest.mark.parametrize(("region", "words"), [("Three", "no region 'Three'"), (None, "several")])
def test_a_wrong_or_missing_region_lists_the_choices(region, words):
    with pytest.raises(errors.StokerError, match=words) as caught:
        ScriptedTransport(token=token_body(regions=("One", "Two"))).run(print, region=region)
    assert "One, Two" in caught.value.hint


def test_microversions_are_discovered_once_and_negotiated_down():
    async def use(cloud):
        wanted = ("2.7", "2.100")
        await asyncio.gather(*(cloud.request("compute", "GET", "", microversion=v) for v in wanted))
        return [await cloud.supports("compute", version) for version in ("2.7", "2.60", "2.100")]

    transport = ScriptedTransport((200, NOVA), OK)
    assert transport.run(use) == [True, True, False]
    sent = [request.headers.get("openstack-api-version") for request in transport.sent]
    assert sent == [None, "compute 2.7", "compute 2.60"]


@pytest.mark.parametrize("root", [BARE_404, (200, b"<html>Welcome</html>"), (403, b""), (302, b"")])
def test_discovery_works_when_the_root_url_is_hidden(root):
    versioned = (200, {"version": NOVA["versions"][1]})
    transport = ScriptedTransport(lambda request: versioned if request.path == "/v2.1/" else root)
    assert transport.run(lambda cloud: cloud.supports("compute", "2.60"))


@pytest.mark.parametrize("hiccup", [(429, b""), (503, b""), ConnectionResetError()])
@pytest.mark.parametrize("hidden", [(302, b"", {"location": "https://dashboard/"}), (403, b"")])
@pytest.mark.parametrize("working", ["/", "/v2.1/"])
def test_discovery_returns_to_the_only_document_after_a_passing_failure(hiccup, hidden, working):
    answers = [hiccup, hiccup, (200, NOVA)]
    transport = ScriptedTransport(lambda r: answers.pop(0) if r.path == working else hidden)
    assert transport.run(lambda cloud: cloud.supports("compute", "2.60"))


def test_ids_and_queries_stay_text():
    transport = ScriptedTransport((200, {"port": {}, "ports": []}))
    transport.run(lambda cloud: cloud.get(PORTS, "a b?c#%é"))
    transport.run(lambda cloud: cloud.list(PORTS, {"id": ["a&b", "c"], "up": True, "no": None}))
    assert [
        request.url.removeprefix("http://network/v2.0/ports") for request in transport.sent
    ] == [
        "/a%20b%3Fc%23%25%C3%A9",
        "?id=a%26b&id=c&up=true",
    ]


@pytest.mark.parametrize("id", ["", "..", "a/b"])
def test_an_id_cannot_address_something_else(id):
    with pytest.raises(errors.Invalid, match="not an ID"):
        ScriptedTransport().run(lambda cloud: cloud.get(PORTS, id))


def test_a_header_cannot_inject_another():
    with pytest.raises(errors.Invalid, match="line break"):
        ScriptedTransport().run(
            lambda c: c.request("image", "GET", "/", headers={"a": "b\r\nc: d"})
        )


LINK = "http://elsewhere/v9/things?marker=a"


@pytest.mark.parametrize(
    "link",
    [
        {"things_links": [{"rel": "previous", "href": "?x=1"}, {"rel": "next", "href": LINK}]},
        {"links": {"self": "x", "next": LINK}},
        {"links": [{"rel": "next", "href": LINK}]},
        {"next": "/v2/things?marker=a"},
    ],
)
def test_a_next_link_gives_only_its_query(link):
    transport = ScriptedTransport(
        (200, {"things": [{"id": "a"}], **link}), (200, {"things": [{"id": "b"}]})
    )
    things = Collection("dns", "/things", None, "things")
    assert transport.run(lambda cloud: cloud.list(things, {"k": "v"})) == [{"id": "a"}, {"id": "b"}]
    assert transport.sent[1].url == "http://dns/v2/things?k=v&marker=a"


def test_swift_is_paged_by_the_last_name():
    transport = ScriptedTransport((200, [{"name": "a"}]), (200, [{"name": "b"}]), (204, b""))
    listed = transport.run(lambda cloud: cloud.list(Collection("object-store", "/box", None, None)))
    assert listed == [{"name": "a"}, {"name": "b"}]
    assert [request.query.get("marker") for request in transport.sent] == [None, ["a"], ["b"]]


def test_a_listing_starts_again_when_its_marker_is_deleted():
    first = (200, {"ports": [{"id": "a"}], "ports_links": [{"rel": "next", "href": LINK}]})
    lost = neutron_error(404, "PortNotFound", "Port a could not be found.")
    transport = ScriptedTransport(first, lost, (200, {"ports": [{"id": "b"}]}))
    assert transport.run(lambda cloud: cloud.list(PORTS)) == [{"id": "b"}]


@pytest.mark.parametrize("body", [b"<html>Back soon</html>", {"ports": [], "truncated": True}])
def test_an_incomplete_listing_is_an_error(body):
    with pytest.raises(errors.CloudError):
        ScriptedTransport((200, body)).run(lambda cloud: cloud.list(PORTS))


def test_a_callers_token_is_used_as_it_is_and_never_exchanged_for_ours():
    transport = ScriptedTransport(OK, (401, b""))

    async def main():
        ours = {"auth": {"password": "x"}, "interface": "internal"}
        cloud = Connection.from_token("theirs", token_body(), transport=transport, settings=ours)
        assert (cloud.project_id, cloud.user_id, cloud.roles) == ("p1", "u1", {"member"})
        await read("network")(cloud)
        with pytest.raises(errors.AuthenticationFailed, match="expired"):
            await read("network")(cloud)

    run_virtual(main())
    assert transport.sent[0].headers["x-auth-token"] == "theirs"
    assert transport.sent[0].url == "http://internal.network/v2.0/x"
    assert not transport.sign_ins
