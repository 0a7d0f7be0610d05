"""Fills a project with objects that belong to no stack, on a sandbox or on the lab."""

import asyncio
import uuid
from contextlib import asynccontextmanager

from stoker.cloud import connect

CLUSTER_KEY = "openshiftClusterID"
CINDER_KEY = "cinder.csi.openstack.org/cluster"
MANILA_KEY = "manila.csi.openstack.org/cluster"

_SERVICES = {
    "servers": "compute",
    "os-server-groups": "compute",
    "volumes": "block-storage",
    "snapshots": "block-storage",
    "backups": "block-storage",
    "lbaas": "load-balancer",
    "images": "image",
    "zones": "dns",
    "secrets": "key-manager",
}
_NEWEST = {"compute": "2.79", "block-storage": "3.64"}
_MANILA = "shared-file-system"


class Builder:
    """Each method returns its object when the object is usable."""

    def __init__(self, cloud):
        self.cloud = cloud

    async def call(self, method, path, body=None, service=None, **options):
        service = service or _SERVICES.get(path.partition("?")[0].split("/")[1], "network")
        version = _NEWEST.get(service)
        reply = await self.cloud.request(
            service, method, path, json=body, microversion=version, **options
        )
        found = reply.json
        return next(iter(found.values())) if found and len(found) == 1 else found

    async def get(self, path, service=None):
        return await self.call("GET", path, service=service)

    async def until(self, path, *statuses, service=None):
        async with asyncio.timeout(600):
            while True:
                found = await self.get(path, service)
                status = found.get("provisioning_status") or found["status"]
                if status in statuses and not found.get("OS-EXT-STS:task_state"):
                    return found
                assert status.upper() != "ERROR", found
                await asyncio.sleep(0.5)

    async def neutron(self, kind, tags=(), **fields):
        path = f"/{kind}s".replace("_", "-")
        made = await self.call("POST", path, {kind: fields})
        if tags:
            await self.call("PUT", f"{path}/{made['id']}/tags", {"tags": list(tags)})
        return made

    async def public(self):
        return (await self.get("/networks?name=public"))[0]["id"]

    async def subnet(self, cidr="10.1.0.0/24", tags=(), network=None, **fields):
        """Also creates a network with the same tags, unless `network` is given."""
        network = (
            network or (await self.neutron("network", tags, name=fields.get("name", "")))["id"]
        )
        version = 6 if ":" in cidr else 4
        return await self.neutron(
            "subnet", tags, network_id=network, cidr=cidr, ip_version=version, **fields
        )

    async def router(self, *subnets, tags=(), **fields):
        gateway = {"network_id": await self.public()}
        router = await self.neutron("router", tags, external_gateway_info=gateway, **fields)
        for subnet in subnets:
            await self.join(router["id"], subnet_id=subnet["id"])
        return router

    async def join(self, router_id, **what):
        path = f"/routers/{router_id}/add_router_interface"
        return await self.call("PUT", path, what, repeatable=False)

    async def route(self, router_id, nexthop):
        routes = [{"destination": "192.0.2.0/24", "nexthop": nexthop}]
        await self.call("PUT", f"/routers/{router_id}", {"router": {"routes": routes}})

    async def port(self, subnet, tags=(), **fields):
        return await self.neutron("port", tags, network_id=subnet["network_id"], **fields)

    async def floating_ip(self, port_id=None, tags=(), **fields):
        fields |= {"floating_network_id": await self.public(), "port_id": port_id}
        return await self.neutron("floatingip", tags, **fields)

    async def forwarding(self, address, port):
        inside = {"internal_port_id": port["id"], "internal_port": 22, "protocol": "tcp"}
        inside["internal_ip_address"] = port["fixed_ips"][0]["ip_address"]
        body = {"port_forwarding": {**inside, "external_port": 2222}}
        return await self.call("POST", f"/floatingips/{address['id']}/port_forwardings", body)

    async def vpn(self, router_id, subnet_id):
        body = {"vpnservice": {"router_id": router_id, "subnet_id": subnet_id}}
        return await self.call("POST", "/vpn/vpnservices", body)

    async def trunk(self, parent, *subports, tags=()):
        entries = [
            {"port_id": subport["id"], "segmentation_type": "vlan", "segmentation_id": 100 + number}
            for number, subport in enumerate(subports)
        ]
        return await self.neutron("trunk", tags, port_id=parent["id"], sub_ports=entries)

    async def server_group(self, name):
        body = {"server_group": {"name": name, "policy": "soft-anti-affinity"}}
        return await self.call("POST", "/os-server-groups", body)

    async def server(self, name, *on, group=None, **fields):
        """`on` holds ports, and subnets on which Nova creates a port."""
        networks = [
            {"uuid": target["network_id"]} if "cidr" in target else {"port": target["id"]}
            for target in on
        ]
        images = await self.cloud.request("image", "GET", "/images?name=cirros")
        server = {
            "name": name,
            "imageRef": images.json["images"][0]["id"],
            "flavorRef": "1",
            "networks": networks or "none",
        }
        hints = {"os:scheduler_hints": {"group": group["id"]}} if group else {}
        made = await self.call("POST", "/servers", {"server": server | fields, **hints})
        return await self.until(f"/servers/{made['id']}", "ACTIVE")

    async def volume(self, name="", server_id=None, delete_on_termination=False, **fields):
        made = await self.call("POST", "/volumes", {"volume": {"size": 1, "name": name, **fields}})
        made = await self.until(f"/volumes/{made['id']}", "available")
        if server_id:
            await self.attach(made["id"], server_id, delete_on_termination)
        return made

    async def attach(self, volume_id, server_id, delete_on_termination=False):
        body = {
            "volumeAttachment": {
                "volumeId": volume_id,
                "delete_on_termination": delete_on_termination,
            }
        }
        await self.call("POST", f"/servers/{server_id}/os-volume_attachments", body)
        await self.until(f"/volumes/{volume_id}", "in-use")

    async def copy(self, kind, volume_id, **fields):
        """A snapshot, or in a sandbox a backup."""
        body = {kind: {"volume_id": volume_id, "force": True, **fields}}
        made = await self.call("POST", f"/{kind}s", body)
        return await self.until(f"/{kind}s/{made['id']}", "available")

    async def balancer(self, subnet, **fields):
        """With a listener, a pool and a member."""
        body = {"loadbalancer": {"vip_subnet_id": subnet["id"], **fields}}
        id = (await self.call("POST", "/lbaas/loadbalancers", body))["id"]

        async def add(path, key, **part):
            await self.until(f"/lbaas/loadbalancers/{id}", "ACTIVE")
            return (await self.call("POST", f"/lbaas/{path}", {key: part}))["id"]

        http = {"protocol": "HTTP"}
        listener = await add("listeners", "listener", loadbalancer_id=id, protocol_port=80, **http)
        pool = await add("pools", "pool", listener_id=listener, lb_algorithm="ROUND_ROBIN", **http)
        await add(f"pools/{pool}/members", "member", address="192.0.2.9", protocol_port=80)
        return await self.until(f"/lbaas/loadbalancers/{id}", "ACTIVE")

    async def image(self, name, **fields):
        formats = {"disk_format": "raw", "container_format": "bare"}
        return await self.call("POST", "/images", {"name": name, **formats, **fields})

    async def container(self, name, objects=0, **metadata):
        headers = {f"x-container-meta-{key}": value for key, value in metadata.items()}
        await self.cloud.request("object-store", "PUT", f"/{name}", headers=headers)
        paths = (f"/{name}/blobs/{number}" for number in range(objects))
        await asyncio.gather(
            *(self.call("PUT", p, service="object-store", data=b"x") for p in paths)
        )

    async def zone(self, name):
        made = await self.call("POST", "/zones", {"name": name, "email": "dns@example.com"})
        return await self.until(f"/zones/{made['id']}", "ACTIVE")

    async def secret(self, name):
        return await self.call("POST", "/secrets", {"name": name})

    async def share(self, snapshots=0, **fields):
        body = {"share": {"share_proto": "NFS", "size": 1, **fields}}
        share = await self.call("POST", "/shares", body, _MANILA)
        await self.until(f"/shares/{share['id']}", "available", service=_MANILA)
        for _ in range(snapshots):
            await self.call("POST", "/snapshots", {"snapshot": {"share_id": share["id"]}}, _MANILA)
        return share

    async def service_balancer(self, subnet, cluster, service="web"):
        """A load balancer and its floating IP, as Kubernetes creates them."""
        purpose = f"Kubernetes external service default/{service} from cluster {cluster}"
        name = f"kube_service_{cluster}_default_{service}"
        made = await self.balancer(subnet, name=name, description=purpose)
        await self.floating_ip(made["vip_port_id"], description=f"Floating IP for {purpose}")
        return made

    async def cluster(
        self, id, *, servers=2, balancers=1, objects=5, cidr="10.128.0.0/20", trunks=True
    ):
        """The objects of an installed OpenShift cluster. Returns the cluster's subnet."""
        tags = [f"{CLUSTER_KEY}={id}"]
        subnet = await self.subnet(cidr, tags, name=f"{id}-nodes")
        await self.router(subnet, tags=tags, name=f"{id}-router")
        rules = await self.neutron("security_group", tags, name=f"{id}-nodes")
        group = await self.server_group(f"{id}-worker")
        few_at_a_time = asyncio.Semaphore(6)

        async def node(name):
            async with few_at_a_time:
                port, subport = [
                    await self.port(subnet, tags, name=name + end, security_groups=[rules["id"]])
                    for end in ("", "-pods")
                ]
                if trunks:
                    await self.trunk(port, subport, tags=tags)
                await self.floating_ip(port["id"], tags)
                server = await self.server(name, port, group=group, metadata={CLUSTER_KEY: id})
                await self.volume(f"pvc-{name}", server["id"], metadata={CINDER_KEY: id})

        async def service(name):
            async with few_at_a_time:
                await self.service_balancer(subnet, id, name)

        await asyncio.gather(
            *(node(f"{id}-worker-{number}") for number in range(servers)),
            *(service(f"web{number}") for number in range(balancers)),
            self.container(f"{id}-image-registry", objects, **{CLUSTER_KEY: id}),
            self.image(f"{id}-ignition", tags=tags),
        )
        return subnet


@asynccontextmanager
async def own_project(admin_entry):
    """A new project with no quotas, removed afterwards. Yields its member's clouds.yaml entry."""
    name, password = f"teardown-{uuid.uuid4().hex[:8]}", uuid.uuid4().hex
    async with await connect(admin_entry) as cloud:
        admin = Builder(cloud)

        async def identity(method, path, body=None):
            return await admin.call(method, path, body, "identity")

        project = (await identity("POST", "/projects", {"project": {"name": name}}))["id"]
        user = (await identity("POST", "/users", {"user": {"name": name, "password": password}}))[
            "id"
        ]
        try:
            role = (await identity("GET", "/roles?name=member"))["roles"][0]["id"]
            await identity("PUT", f"/projects/{project}/users/{user}/roles/{role}")
            await _lift_quotas(admin, project)
            account = {"username": name, "password": password, "project_name": name}
            yield {**admin_entry, "name": name, "auth": admin_entry["auth"] | account}
        finally:
            for group in await admin.get(f"/security-groups?project_id={project}&name=default"):
                if group["project_id"] == project:
                    await admin.call("DELETE", f"/security-groups/{group['id']}")
            await identity("DELETE", f"/users/{user}")
            await identity("DELETE", f"/projects/{project}")


async def _lift_quotas(admin, project):
    def unlimited(names):
        return dict.fromkeys(names.split(), -1)

    await admin.call("PUT", f"/quotas/{project}", {"quota": unlimited("port floatingip trunk")})
    compute = unlimited("instances cores ram server_group_members")
    await admin.call("PUT", f"/os-quota-sets/{project}", {"quota_set": compute}, "compute")
    storage = {"quota_set": unlimited("volumes gigabytes")}
    await admin.call("PUT", f"/os-quota-sets/{project}", storage, "block-storage")
