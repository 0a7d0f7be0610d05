"""The connection against a whole cloud."""

import asyncio

import pytest

from stoker.cloud import connect
from stoker.model.clock import now, run_virtual
from stoker.model.cloud import Collection
from stoker.sandbox import Sandbox

MISSING_ID = "0badc0de-0000-4000-8000-000000000000"


def in_sandbox(use, **options):
    async def main():
        sandbox = Sandbox(clock=now, seed=1, **options)
        async with await connect(sandbox.credentials(), transport=sandbox) as cloud:
            return await use(cloud, sandbox)

    return run_virtual(main())


@pytest.mark.parametrize(
    ("service", "path"),
    [
        ("network", "/ports"),
        ("compute", "/servers"),
        ("block-storage", "/volumes"),
        ("image", "/images"),
        ("load-balancer", "/lbaas/loadbalancers"),
        ("object-store", "/box"),
        ("dns", "/zones"),
        ("key-manager", "/secrets"),
        ("identity", "/regions"),
    ],
)
def test_every_service_can_prove_that_an_object_is_gone(service, path):
    collection = Collection(service, path, None, None)
    assert in_sandbox(lambda cloud, _: cloud.get(collection, MISSING_ID)) is None


def test_a_hundred_servers_are_created_and_awaited_across_an_expiring_token():
    servers = Collection("compute", "/servers", "server", "servers", "/servers/detail", "2.999")

    async def use(cloud, sandbox):
        [image] = await cloud.list(
            Collection("image", "/images", None, "images"), {"name": "cirros"}
        )
        flavors = await cloud.list(Collection("compute", "/flavors", "flavor", "flavors"))
        server = {"name": "x", "imageRef": image["id"], "flavorRef": flavors[0]["id"]}
        body = {"server": server | {"networks": "none"}}

        async def make():
            reply = await cloud.request(
                "compute", "POST", "/servers", json=body, microversion="2.37"
            )
            id = reply.json["server"]["id"]
            return await cloud.watch(servers, id, lambda found: found["status"] != "BUILD", "it")

        made = await asyncio.gather(*(make() for _ in range(100)))
        assert {server["status"] for server in made} == {"ACTIVE"}
        assert len(sandbox.inventory()["server"]) == 100
        assert sum(request.path.endswith("/auth/tokens") for request in sandbox.requests) > 1
        assert len(sandbox.requests) < 400

    in_sandbox(use, delays="realistic", token_lifetime=5)
