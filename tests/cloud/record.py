"""Send failing requests to the lab, and save the error replies for the error table's tests.

    eval "$(tools/lab/lab env)"; python -m tests.cloud.record [SERVICE...]

It works in a project of its own, which it removes. Each case states what the refusal means, from
how it was provoked. The table has no say in that.
"""

import asyncio
import json
import sys
import uuid
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from stoker.cloud import connect, http_transport
from stoker.cloud.settings_loader import load_settings
from stoker.model.cloud import Collection
from stoker.model.errors import Gone

RECORDINGS = Path(__file__).parent / "recordings"
KEPT_HEADERS = ("content-type", "retry-after", "x-openstack-request-id", "x-trans-id")
MISSING_ID = "0badc0de-0000-4000-8000-000000000000"
SERVERS = Collection("compute", "/servers", "server", "servers")
VOLUMES = Collection("block-storage", "/volumes", "volume", "volumes")
SNAPSHOTS = Collection("block-storage", "/snapshots", "snapshot", "snapshots")
BALANCERS = Collection("load-balancer", "/lbaas/loadbalancers", "loadbalancer", "loadbalancers")
ZONES = Collection("dns", "/zones", None, "zones")


class Caught(Exception):
    pass


class RecordingTransport:
    """A transport that can hand a reply to the recorder before the connection acts on it."""

    def __init__(self):
        self.http = http_transport()

    async def send(self, method, url, headers, body):
        reply = await self.http.send(method, url, headers, body)
        if "x-recorded" in headers:
            raise Caught(*reply)
        return reply


class Recorder:
    def __init__(self, service, user, admin, undo):
        self.service, self.user, self.admin, self.undo = service, user, admin, undo
        self.cases = []

    async def case(self, means, name, method, path, body=None, *, admin=False, headers=None):
        cloud = self.admin if admin else self.user
        headers = {"x-recorded": "yes", **(headers or {})}
        try:
            await cloud.request(self.service, method, path, json=body, headers=headers)
        except Caught as caught:
            status, reply_headers, content = caught.args
        if status < 400:
            print(f"{self.service}: not refused: {name}", file=sys.stderr)
            return
        means = means[status] if isinstance(means, dict) else means
        kept = {key: reply_headers[key] for key in KEPT_HEADERS if key in reply_headers}
        self.cases.append(
            {"name": name, "means": means, "method": method, "path": path}
            | {"status": status, "headers": kept, "body": content.decode()}
        )

    async def basics(self, path, update=None, method="PUT"):
        await self.case("Gone", "read a missing object", "GET", f"{path}/{MISSING_ID}")
        await self.case("Gone", "delete a missing object", "DELETE", f"{path}/{MISSING_ID}")
        if update:
            await self.case(
                "Gone", "update a missing object", method, f"{path}/{MISSING_ID}", update
            )
        await self.case("NotReady", "read an unknown route", "GET", f"/nowhere/{MISSING_ID}")
        means = "Invalid" if self.service == "load-balancer" else "NotReady"  # There it is a 405.
        await self.case(means, "delete an unknown route", "DELETE", f"/nowhere/{MISSING_ID}")
        bad_token = {"x-auth-token": "expired"}
        await self.case("AuthenticationFailed", "a bad token", "GET", path, headers=bad_token)

    async def make(self, service, path, key, body, *, admin=False, lingers=None):
        cloud = self.admin if admin else self.user
        reply = await cloud.request(service, "POST", path, json={key: body} if key else body)
        made = reply.json[key] if key else reply.json
        id = made.get("id") or made.get("name") or made["secret_ref"].rpartition("/")[2]
        self.undo.push_async_callback(self.remove, cloud, service, path, id, lingers)
        return id

    async def remove(self, cloud, service, path, id, lingers):
        query = {"cascade": True} if lingers is BALANCERS else None
        with suppress(Gone):
            await cloud.request(service, "DELETE", f"{path}/{id}", query=query)
        if lingers:
            await cloud.watch(lingers, id, lambda found: found is None, "deletion")

    async def until(self, collection, id, status, key="status"):
        await self.user.watch(collection, id, lambda found: found[key] == status, status)

    async def subnet(self):
        network = await self.make("network", "/networks", "network", {})
        body = {"network_id": network, "cidr": "10.9.0.0/24", "ip_version": 4}
        return network, await self.make("network", "/subnets", "subnet", body)

    async def quota(self, service, path, body, method="PUT"):
        path = f"{path}/{self.user.project_id}"
        await self.admin.request(service, method, path, json=body)
        self.undo.push_async_callback(self.admin.request, service, "DELETE", path)


async def identity(r):
    project, user = r.user.project_id, r.user.user_id
    for method, body in (("GET", None), ("DELETE", None), ("PATCH", {"user": {"name": "x"}})):
        await r.case(
            "Gone", f"{method} a missing user", method, f"/users/{MISSING_ID}", body, admin=1
        )
    await r.case("NotReady", "an unknown route", "GET", f"/nowhere/{MISSING_ID}")
    subject = {"x-subject-token": "expired"}
    await r.case("Gone", "validate a bad token", "GET", "/auth/tokens", headers=subject, admin=True)
    same = {"project": {"name": r.user.project_name}}
    await r.case("Duplicate", "a taken name", "POST", "/projects", same, admin=True)
    await r.case("Forbidden", "a member makes a project", "POST", "/projects", same)
    lost = {"group": {"name": "x", "domain_id": MISSING_ID.replace("-", "")}}
    await r.case("Invalid", "a group in a missing domain", "POST", "/groups", lost, admin=True)
    child = {"name": f"{r.user.project_name}-child", "parent_id": project}
    await r.make("identity", "/projects", "project", child, admin=True)
    await r.case("InUse", "a project with a child", "DELETE", f"/projects/{project}", admin=True)
    role = (await r.admin.request("identity", "GET", "/roles?name=admin")).json["roles"][0]["id"]
    grant = f"/projects/{project}/users/{user}/roles/{role}"
    await r.case("Gone", "revoke a missing grant", "DELETE", grant, admin=True)
    proof = {"methods": ["password"], "password": {"user": {"id": user, "password": "wrong"}}}
    sign_in = {"auth": {"identity": proof}}
    await r.case("AuthenticationFailed", "a wrong password", "POST", "/auth/tokens", sign_in)


async def network(r):
    await r.basics("/ports", {"port": {"name": "x"}})
    net, subnet = await r.subnet()
    group = await r.make("network", "/security-groups", "security_group", {})
    body = {"network_id": net, "fixed_ips": [{"ip_address": "10.9.0.9"}]}
    port = await r.make("network", "/ports", "port", body | {"security_groups": [group]})
    await r.case("Duplicate", "a taken address", "POST", "/ports", {"port": body})
    lost = {"port": {"network_id": MISSING_ID}}
    await r.case("Invalid", "a port on a missing network", "POST", "/ports", lost)
    lost = {"port": {"security_groups": [MISSING_ID]}}
    await r.case("Invalid", "a missing group for a port", "PUT", f"/ports/{port}", lost)
    await r.case("InUse", "a network with a port", "DELETE", f"/networks/{net}")
    await r.case("InUse", "a subnet with a port", "DELETE", f"/subnets/{subnet}")
    await r.case("InUse", "a group on a port", "DELETE", f"/security-groups/{group}")
    rule = {"security_group_rule": {"security_group_id": group, "direction": "egress"}}
    await r.case("Duplicate", "a rule twice", "POST", "/security-group-rules", rule)
    external = {"network": {"router:external": True}}
    await r.case("Forbidden", "a member makes an external network", "POST", "/networks", external)
    listing = await r.user.request("network", "GET", "/networks?name=public")
    public = listing.json["networks"][0]["id"]
    gateway = {"external_gateway_info": {"network_id": public}}
    router = f"/routers/{await r.make('network', '/routers', 'router', gateway)}"
    floating = await r.make(
        "network", "/floatingips", "floatingip", {"floating_network_id": public}
    )
    floating, link = f"/floatingips/{floating}", {"floatingip": {"port_id": port}}
    await r.case("Invalid", "a floating IP with no route", "PUT", floating, link)
    add, remove = f"{router}/add_router_interface", f"{router}/remove_router_interface"
    ours, missing = {"subnet_id": subnet}, {"subnet_id": MISSING_ID}
    await r.case("Gone", "remove a missing interface", "PUT", remove, ours)
    await r.case("Gone", "remove the interface of a missing subnet", "PUT", remove, missing)
    await r.case("Gone", "remove the interface of a port", "PUT", remove, {"port_id": MISSING_ID})
    await r.case("Invalid", "add a missing subnet", "PUT", add, missing)
    await r.user.request("network", "PUT", add, json=ours)
    r.undo.push_async_callback(r.user.request, "network", "PUT", remove, json=ours)
    await r.user.request("network", "PUT", floating, json=link)
    r.undo.push_async_callback(r.user.request, "network", "DELETE", floating)
    await r.case("Duplicate", "an interface twice", "PUT", add, ours)
    await r.case("InUse", "a router with an interface", "DELETE", router)
    await r.case("InUse", "an interface that a floating IP needs", "PUT", remove, ours)
    clear = {"router": {"external_gateway_info": {}}}
    await r.case("InUse", "a gateway that a floating IP needs", "PUT", router, clear)
    await r.make("network", "/trunks", "trunk", {"port_id": port})
    await r.case("InUse", "a trunk's parent port", "DELETE", f"/ports/{port}")
    pool = {"name": "pool", "prefixes": ["10.8.0.0/16"], "default_prefixlen": 24}
    pool = await r.make("network", "/subnetpools", "subnetpool", pool)
    other = await r.make("network", "/networks", "network", {})
    drawn = {"network_id": other, "subnetpool_id": pool, "ip_version": 4}
    await r.make("network", "/subnets", "subnet", drawn)
    await r.case("InUse", "a pool with a subnet", "DELETE", f"/subnetpools/{pool}")
    await r.quota("network", "/quotas", {"quota": {"rbac_policy": 0, "subnetpool": 1}})
    another = {"subnetpool": {"name": "pool", "prefixes": ["10.7.0.0/16"]}}
    await r.case("QuotaExceeded", "one pool too many", "POST", "/subnetpools", another)


async def compute(r):
    await r.basics("/servers", {"server": {"name": "x"}})
    await r.case("Gone", "a missing key pair", "DELETE", "/os-keypairs/no-such-key")
    await r.case("Gone", "a missing server group", "DELETE", f"/os-server-groups/{MISSING_ID}")
    await r.case("Gone", "a missing flavor", "GET", "/flavors/m9.huge")
    stop = {"os-stop": None}
    await r.case("Gone", "stop a missing server", "POST", f"/servers/{MISSING_ID}/action", stop)
    flavor = {"flavor": {"name": "x", "ram": 1, "vcpus": 1, "disk": 1}}
    await r.case("Forbidden", "a member makes a flavor", "POST", "/flavors", flavor)
    await r.make("compute", "/os-keypairs", "keypair", {"name": "key"})
    await r.case("Duplicate", "a key twice", "POST", "/os-keypairs", {"keypair": {"name": "key"}})
    net, _ = await r.subnet()
    port = await r.make("network", "/ports", "port", {"network_id": net})
    volume = await r.make("block-storage", "/volumes", "volume", {"size": 1}, lingers=VOLUMES)
    r.undo.push_async_callback(r.until, VOLUMES, volume, "available")
    image = (await r.user.request("image", "GET", "/images?name=cirros")).json["images"][0]["id"]
    body = {"name": "x", "flavorRef": "1", "imageRef": image, "networks": [{"port": port}]}
    lost = {"server": body | {"imageRef": MISSING_ID}}
    await r.case("Invalid", "a missing image", "POST", "/servers", lost)
    id = await r.make("compute", "/servers", "server", body, lingers=SERVERS)
    server = f"/servers/{id}"
    early = {404: "NotReady", 409: "Busy"}  # Before it is scheduled, and after.
    await r.case(early, "stop a server that is not scheduled yet", "POST", f"{server}/action", stop)
    await r.until(SERVERS, id, "ACTIVE")
    start = {"os-start": None}
    await r.case("Invalid", "start a running server", "POST", f"{server}/action", start)
    await r.case("InUse", "a port of another server", "POST", "/servers", {"server": body})
    attachments = f"{server}/os-volume_attachments"
    lost, ours = (
        {"volumeAttachment": {"volumeId": object_id}} for object_id in (MISSING_ID, volume)
    )
    await r.case("Invalid", "attach a missing volume", "POST", attachments, lost)
    await r.case("Gone", "detach a volume that is not", "DELETE", f"{attachments}/{volume}")
    await r.case("Gone", "read a missing attachment", "GET", f"{attachments}/{volume}")
    await r.case("Gone", "a missing interface", "GET", f"{server}/os-interface/{MISSING_ID}")
    await r.user.request("compute", "POST", attachments, json=ours)
    await r.until(VOLUMES, volume, "in-use")
    await r.user.request("compute", "POST", f"{server}/action", json={"reboot": {"type": "HARD"}})
    await r.case("Busy", "stop a server that is rebooting", "POST", f"{server}/action", stop)
    await r.until(SERVERS, id, "ACTIVE")
    await r.case("Duplicate", "attach a volume twice", "POST", attachments, ours)
    await r.quota("compute", "/os-quota-sets", {"quota_set": {"instances": 1, "key_pairs": 1}})
    another = {"server": body | {"networks": [{"uuid": net}]}}
    await r.case("QuotaExceeded", "one server too many", "POST", "/servers", another)
    another = {"keypair": {"name": "another"}}
    await r.case("QuotaExceeded", "one key too many", "POST", "/os-keypairs", another)


async def block_storage(r):
    await r.basics("/volumes", {"volume": {"name": "x"}})
    for what, key in (("snapshot", "snapshot_id"), ("type", "volume_type")):
        lost = {"volume": {"size": 1, key: MISSING_ID}}
        await r.case("Invalid", f"a volume from a missing {what}", "POST", "/volumes", lost)
    default = {"volume_type": {"name": "__DEFAULT__"}}
    await r.case("Forbidden", "a member makes a type", "POST", "/types", default)
    await r.case("Duplicate", "a type twice", "POST", "/types", default, admin=True)
    private = {"name": r.user.project_name}
    kind = await r.make("block-storage", "/types", "volume_type", private, admin=True)
    body = {"size": 1, "volume_type": kind}
    id = await r.make("block-storage", "/volumes", "volume", body, lingers=VOLUMES)
    extend = {"os-extend": {"new_size": 2}}
    await r.until(VOLUMES, id, "available")
    await r.case("InUse", "a type with a volume", "DELETE", f"/types/{kind}", admin=True)
    body = {"volume_id": id}
    snapshot = await r.make("block-storage", "/snapshots", "snapshot", body, lingers=SNAPSHOTS)
    await r.until(SNAPSHOTS, snapshot, "available")
    await r.case("InUse", "a volume with a snapshot", "DELETE", f"/volumes/{id}")

    async def pretend(path, status):
        reset = {"os-reset_status": {"status": status}}
        await r.admin.request("block-storage", "POST", f"{path}/action", json=reset)

    await pretend(f"/snapshots/{snapshot}", "creating")
    await r.case("Busy", "delete a snapshot being made", "DELETE", f"/snapshots/{snapshot}")
    await pretend(f"/snapshots/{snapshot}", "available")
    await pretend(f"/volumes/{id}", "creating")
    await r.case("Busy", "snapshot a volume being made", "POST", "/snapshots", {"snapshot": body})
    await pretend(f"/volumes/{id}", "available")
    await r.quota("block-storage", "/os-quota-sets", {"quota_set": {"volumes": 5, "gigabytes": 2}})
    await r.case("QuotaExceeded", "too large", "POST", "/volumes", {"volume": {"size": 50}})
    await r.case("QuotaExceeded", "extended too far", "POST", f"/volumes/{id}/action", extend)
    await r.quota("block-storage", "/os-quota-sets", {"quota_set": {"volumes": 1, "gigabytes": 9}})
    await r.case("QuotaExceeded", "one too many", "POST", "/volumes", {"volume": {"size": 1}})


async def image(r):
    await r.basics("/images")
    id = await r.make("image", "/images", None, {"name": "x"})
    await r.case("Duplicate", "a taken ID", "POST", "/images", {"id": id})
    await r.case("Forbidden", "a member publishes", "POST", "/images", {"visibility": "public"})
    await r.case("Gone", "tag a missing image", "PUT", f"/images/{MISSING_ID}/tags/x")
    await r.case("Gone", "a missing tag", "DELETE", f"/images/{id}/tags/nothing")
    await r.case("Gone", "a missing member", "DELETE", f"/images/{id}/members/{MISSING_ID}")
    tags = {"tags": [str(number) for number in range(200)]}
    await r.case("QuotaExceeded", "too many tags", "POST", "/images", tags)


async def load_balancer(r):
    path = BALANCERS.path
    await r.basics(path, {"loadbalancer": {"name": "x"}})
    await r.case("NotReady", "an unknown route in lbaas", "GET", f"/lbaas/nowhere/{MISSING_ID}")
    await r.case("Forbidden", "a member lists amphorae", "GET", "/octavia/amphorae")
    listener = {"loadbalancer_id": MISSING_ID, "protocol": "TCP", "protocol_port": 80}
    lost = {"listener": listener}
    await r.case("Invalid", "a listener on a missing balancer", "POST", "/lbaas/listeners", lost)
    member = f"/lbaas/pools/{MISSING_ID}/members/{uuid.UUID(int=1)}"
    await r.case("Gone", "a member of a missing pool", "DELETE", member)
    body = {"vip_subnet_id": (await r.subnet())[1]}
    id = await r.make("load-balancer", path, "loadbalancer", body, lingers=BALANCERS)
    listener = {"listener": listener | {"loadbalancer_id": id}}
    await r.case("Busy", "a listener on a pending balancer", "POST", "/lbaas/listeners", listener)
    await r.case("Busy", "delete a pending balancer", "DELETE", f"{path}/{id}")
    await r.user.request("load-balancer", "POST", "/lbaas/listeners", json=listener)
    await r.until(BALANCERS, id, "ACTIVE", "provisioning_status")
    await r.case("Duplicate", "a port twice", "POST", "/lbaas/listeners", listener)
    await r.case("InUse", "a balancer with a listener", "DELETE", f"{path}/{id}")
    await r.quota("load-balancer", "/lbaas/quotas", {"quota": {"loadbalancer": 1}})
    await r.case("QuotaExceeded", "one too many", "POST", path, {"loadbalancer": body})


async def object_store(r):
    await r.case("Gone", "a missing container", "DELETE", "/nothing")
    for path in ("/box", "/box/thing"):
        await r.user.request("object-store", "PUT", path)
        r.undo.push_async_callback(r.user.request, "object-store", "DELETE", path)
    await r.case("Gone", "a missing object", "GET", "/box/nothing")
    await r.case("InUse", "a container with an object", "DELETE", "/box")
    await r.case("AuthenticationFailed", "a bad token", "GET", "", headers={"x-auth-token": "x"})
    absent = {"if-none-match": "*"}
    await r.case("Duplicate", "an object twice", "PUT", "/box/thing", "x", headers=absent)


async def dns(r):
    await r.basics("/zones", {"ttl": 60}, "PATCH")
    await r.case("Forbidden", "a member makes a TLD", "POST", "/tlds", {"name": "example"})
    zone = {"name": f"{r.user.project_name}.example.org.", "email": "a@example.org"}
    id = await r.make("dns", "/zones", None, zone, lingers=ZONES)
    await r.case("Duplicate", "a zone twice", "POST", "/zones", zone)
    sets = f"/zones/{id}/recordsets"
    record = {"name": f"www.{zone['name']}", "type": "A", "records": ["192.0.2.1"]}
    await r.user.request("dns", "POST", sets, json=record)
    await r.case("Duplicate", "a record set twice", "POST", sets, record)
    await r.case("Gone", "a missing record set", "DELETE", f"{sets}/{MISSING_ID}")
    await r.case("Gone", "add to a missing zone", "POST", f"/zones/{MISSING_ID}/recordsets", record)
    await r.case("Invalid", "a record set with no type", "POST", sets, {"name": record["name"]})
    await r.make("dns", "/zones", None, zone | {"name": f"sub.{zone['name']}"}, lingers=ZONES)
    await r.case("InUse", "a zone with a subzone", "DELETE", f"/zones/{id}")
    everyone = {"x-auth-all-projects": "true"}
    quota = f"/quotas/{r.user.project_id}"
    await r.admin.request("dns", "PATCH", quota, json={"zones": 2}, headers=everyone)
    r.undo.push_async_callback(r.admin.request, "dns", "DELETE", quota, headers=everyone)
    another = zone | {"name": f"other-{zone['name']}"}
    await r.case("QuotaExceeded", "one zone too many", "POST", "/zones", another)


async def key_manager(r):
    await r.basics("/secrets")
    await r.case("Gone", "a missing container", "DELETE", f"/containers/{MISSING_ID}")
    await r.case("Gone", "a missing order", "GET", f"/orders/{MISSING_ID}")
    await r.case("Forbidden", "a member lists quotas", "GET", "/project-quotas")
    reference = f"{r.user.endpoint('key-manager')}/v1/secrets/{MISSING_ID}"
    lost = {"type": "generic", "secret_refs": [{"name": "x", "secret_ref": reference}]}
    await r.case("Invalid", "a container of a missing secret", "POST", "/containers", lost)
    await r.quota("key-manager", "/project-quotas", {"project_quotas": {"secrets": 0}})
    await r.case("QuotaExceeded", "one secret too many", "POST", "/secrets", {"name": "x"})


SCRIPTS = {
    script.__name__.replace("_", "-"): script
    for script in (
        *(identity, network, compute, block_storage, image),
        *(load_balancer, object_store, dns, key_manager),
    )
}


async def own_project(admin, transport, undo):
    name, password = f"recorder-{uuid.uuid4().hex[:8]}", uuid.uuid4().hex
    maker = Recorder("identity", admin, admin, undo)
    project = await maker.make("identity", "/projects", "project", {"name": name})
    user = await maker.make("identity", "/users", "user", {"name": name, "password": password})
    role = (await admin.request("identity", "GET", "/roles?name=member")).json["roles"][0]["id"]
    await admin.request("identity", "PUT", f"/projects/{project}/users/{user}/roles/{role}")

    async def remove_default_group():
        path = "/security-groups"
        listing = await admin.request("network", "GET", path, query={"project_id": project})
        for group in listing.json["security_groups"]:
            await admin.request("network", "DELETE", f"{path}/{group['id']}")

    undo.push_async_callback(remove_default_group)
    auth = {"user_id": user, "password": password, "project_id": project}
    auth["auth_url"] = load_settings("lab", None).auth["auth_url"]
    return await connect({"auth": auth}, transport=transport)


async def record(service, admin, tap):
    async with asyncio.timeout(180), AsyncExitStack() as undo:
        recorder = Recorder(service, await own_project(admin, tap, undo), admin, undo)
        await SCRIPTS[service](recorder)
    (RECORDINGS / f"{service}.json").write_text(json.dumps(recorder.cases, indent=1) + "\n")


async def main(services):
    tap = RecordingTransport()
    admin = await connect("lab-admin", transport=tap)
    runs = (record(service, admin, tap) for service in services)
    results = await asyncio.gather(*runs, return_exceptions=True)
    await tap.http.close()
    failures = [
        f"{name}: {error!r}" for name, error in zip(services, results, strict=True) if error
    ]
    return "\n".join(failures) or None


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1:] or list(SCRIPTS))))
