"""Signing in to, and reading from, real OpenStack."""

import asyncio
import uuid

import pytest
import yaml

from stoker.cloud import Connection, connect
from stoker.model import errors
from stoker.model.cloud import Collection

pytestmark = pytest.mark.lab

NETWORKS = Collection("network", "/networks", "network", "networks")


@pytest.fixture
def auth(lab_clouds, monkeypatch):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab_clouds))
    return yaml.safe_load(lab_clouds.read_text())["clouds"]["lab"]["auth"]


async def works(cloud):
    """The project and Neutron's address, once Neutron has accepted the token."""
    async with await connect(cloud) as connection:
        assert await connection.list(NETWORKS, {"name": "public"})
        return connection.project_name, connection.endpoint("network")


def test_a_named_cloud(auth):
    assert asyncio.run(works("lab")) == ("demo", "http://127.0.0.1:9696")


def test_variables_alone_on_the_internal_interface(auth, monkeypatch):
    monkeypatch.delenv("OS_CLIENT_CONFIG_FILE")
    for key, value in (auth | {"interface": "internal"}).items():
        monkeypatch.setenv(f"OS_{key.upper()}", value)
    assert asyncio.run(works(None)) == ("demo", "http://localhost:9696")


def test_a_plugin_that_only_keystoneauth_has(auth):
    entry = {"auth_type": "v3multifactor", "auth": auth | {"auth_methods": ["v3password"]}}
    assert asyncio.run(works(entry))[0] == "demo"


def test_a_wrong_password(auth):
    with pytest.raises(errors.AuthenticationFailed, match="HTTP 401"):
        asyncio.run(works({"auth": auth | {"password": "wrong"}}))


def test_tokens(auth):
    async def main():
        async with await connect("lab") as cloud:
            token = await cloud.token()
            for scope in ({}, {"project_id": cloud.project_id}):
                given = {"auth_url": auth["auth_url"], "token": token, **scope}
                assert (await works({"auth_type": "v3token", "auth": given}))[0] == "demo"
            subject = {"X-Subject-Token": token}
            valid = await cloud.request("identity", "GET", "/auth/tokens", headers=subject)
            caller = Connection.from_token(token, valid.json, transport=cloud.transport)
            assert await caller.list(NETWORKS, {"name": "public"})

    asyncio.run(main())


def test_an_application_credential(auth):
    async def main():
        async with await connect("lab") as cloud:
            path = f"/users/{cloud.user_id}/application_credentials"
            body = {"application_credential": {"name": uuid.uuid4().hex}}
            reply = await cloud.request("identity", "POST", path, json=body)
            made = reply.json["application_credential"]
            given = {f"application_credential_{key}": made[key] for key in ("id", "secret")}
            entry = {"auth": {"auth_url": auth["auth_url"], **given}}
            try:
                assert (await works(entry))[0] == "demo"
            finally:
                await cloud.request("identity", "DELETE", f"{path}/{made['id']}")
            with pytest.raises(errors.AuthenticationFailed):
                await works(entry)

    asyncio.run(main())


def test_a_trust(auth, lab_clouds):
    other = yaml.safe_load(lab_clouds.read_text())["clouds"]["lab-alt"]["auth"]

    async def main():
        async with await connect("lab") as cloud, await connect("lab-alt") as trustee:
            trust = {"trustor_user_id": cloud.user_id, "trustee_user_id": trustee.user_id}
            trust |= {"project_id": cloud.project_id, "impersonation": True}
            body = {"trust": trust | {"roles": [{"name": "member"}]}}
            reply = await cloud.request("identity", "POST", "/OS-TRUST/trusts", json=body)
            id = reply.json["trust"]["id"]
            try:
                assert (await works({"auth": other | {"trust_id": id}}))[0] == "demo"
            finally:
                await cloud.request("identity", "DELETE", f"/OS-TRUST/trusts/{id}")

    asyncio.run(main())


def test_pages_and_versions(auth):
    flavors = Collection("compute", "/flavors", "flavor", "flavors", "/flavors/detail", "2.999")
    images = Collection("image", "/images", None, "images")

    async def main():
        async with await connect("lab") as cloud:
            for collection, seeded in ((flavors, 6), (images, 3), (NETWORKS, 2)):
                query = {"limit": 2, "fields": ["id"] if collection is NETWORKS else None}
                ids = [item["id"] for item in await cloud.list(collection, query)]
                assert len(set(ids)) == len(ids) >= seeded
            assert await cloud.supports("block-storage", "3.50")
            assert not await cloud.supports("compute", "2.999")
            assert await cloud.supports("network", "trunk")
            assert not await cloud.supports("network", "vpnaas")

    asyncio.run(main())


@pytest.mark.parametrize(
    ("collection", "body"),
    [
        (
            Collection("block-storage", "/volumes", "volume", "volumes", "/volumes/detail"),
            {"size": 1},
        ),
        (Collection("image", "/images", None, "images"), {}),
        (
            Collection("compute", "/servers", "server", "servers", "/servers/detail", "2.37"),
            {"flavorRef": "1", "networks": "none"},
        ),
    ],
    ids=["Cinder", "Glance", "Nova"],
)
def test_waiters_share_a_listing_that_the_service_accepts(auth, caplog, collection, body):
    caplog.set_level("DEBUG", "stoker.cloud")

    def settled(item):
        return item["status"] in ("available", "queued", "ACTIVE", "ERROR")

    async def main():
        async with await connect("lab") as cloud, asyncio.timeout(120):

            def send(method, path, json=None):
                version = collection.microversion
                return cloud.request(
                    collection.service, method, path, json=json, microversion=version
                )

            async def make():
                fields, key = body | {"name": uuid.uuid4().hex}, collection.item_key
                if key == "server":
                    images = await cloud.request("image", "GET", "/images?name=cirros")
                    fields["imageRef"] = images.json["images"][0]["id"]
                made = (await send("POST", collection.path, {key: fields} if key else fields)).json
                return (made[key] if key else made)["id"]

            def watch(done):
                return asyncio.gather(*(cloud.watch(collection, id, done, "") for id in ids))

            ids = await asyncio.gather(make(), make(), make())
            try:
                assert [item["id"] for item in await watch(settled)] == ids
            finally:
                await asyncio.gather(*(send("DELETE", f"{collection.path}/{id}") for id in ids))
            assert await watch(lambda item: item is None) == [None] * 3

    asyncio.run(main())
    listings = [line for line in caplog.messages if "limit=" in line]
    assert listings
    assert all("-> 200" in line for line in listings)
