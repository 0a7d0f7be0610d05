"""AWS's VPC types, as Heat maps them: a VPC is a network and a router with the same name."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress

from stoker.model.cloud import Cloud, Json
from stoker.model.errors import Ambiguous, Blocker, Gone, InUse, NotFound
from stoker.model.facts import Claim, Fact, Need, Peer, Peers
from stoker.model.instance import Intent
from stoker.model.resource import Context, Harm, Health
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.compare import as_range
from stoker.resources.link import LinkType
from stoker.resources.lookup import owner_of
from stoker.resources.neutron import api, blockers, claim_subjects, routing
from stoker.resources.neutron.base import UP_OR_DOWN, Networking, NeutronType
from stoker.resources.neutron.port import PortBase
from stoker.resources.neutron.router import RouterBase

_NO_TAGS = {"Tags": "AWS tags are not passed on to Neutron"}


async def router_of_vpc(cloud: Cloud, network: str) -> Json | None:
    found = await cloud.get(api.NETWORKS, network)
    if not found or not found["name"]:
        return None
    named = await api.having(cloud, api.ROUTERS, name=found["name"])
    routers = [router for router in named if owner_of(router) == owner_of(found)]
    if len(routers) > 1:
        raise Ambiguous(
            f"several routers are named {found['name']}, like the VPC",
            hint="Rename or delete those that are not its own.",
        )
    return routers[0] if routers else None


def _route_tables_of(vpc: Value) -> Fact:
    return Fact("route tables", ordering.subject(vpc))


def _vpc_tag(vpc: str) -> str:
    """Neutron does not know which VPC a route table is in, so its router is tagged."""
    return f"vpc:{vpc}"


async def _route_tables(cloud: Cloud, vpc: str) -> list[Json]:
    if not await cloud.supports(api.NETWORK, "standard-attr-tag"):
        return []
    tagged = await cloud.list(api.ROUTERS, {"tags": _vpc_tag(vpc)})
    return [router for router in tagged if _vpc_tag(vpc) in router.get("tags", ())]


class VPC(NeutronType):
    collection = api.NETWORKS
    extension = "router"
    without_effect = _NO_TAGS | {
        "CidrBlock": "only a subnet has a range of addresses",
        "InstanceTenancy": "OpenStack has no dedicated tenancy",
    }
    ready = UP_OR_DOWN
    harms = {Harm.DOWNTIME}

    async def quota_usage(self, ctx: Context) -> Mapping[tuple[str, str], int]:
        return {(api.NETWORK, "network"): 1, (api.NETWORK, "router"): 1}

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is not None:
            return
        name = (await self.current(ctx))["name"]

        async def send(intent: Intent) -> str:
            body = {"router": {"name": name}}
            reply = await ctx.cloud.request(api.NETWORK, "POST", api.ROUTERS.path, json=body)
            return str(reply.json["router"]["id"])

        await ctx.make(send, part="router", hint={"name": name})

    async def find(self, ctx: Context, intent: Intent) -> list[str]:
        if not intent.part:
            return await super().find(ctx, intent)
        named = await api.having(ctx.cloud, api.ROUTERS, name=intent.hint["name"])
        return [router["id"] for router in named if owner_of(router) == ctx.cloud.project_id]

    async def discard(self, ctx: Context, intent: Intent, id: str) -> None:
        await api.delete(ctx.cloud, api.ROUTERS if intent.part else api.NETWORKS, id)

    async def health(self, ctx: Context) -> Health:
        health = await super().health(ctx)
        router = ctx.parts["router"].id if "router" in ctx.parts else None
        if health is Health.HEALTHY and router and not await ctx.cloud.get(api.ROUTERS, router):
            return Health.BROKEN
        return health

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and (subnets := await blockers.foreign_subnets(ctx, ctx.physical_id)):
            raise InUse(f"network {ctx.physical_id} still has {subnets[0]}")
        if router := await self._router(ctx):
            await api.delete(ctx.cloud, api.ROUTERS, router)
        await super().delete(ctx)

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        ports = await api.having(ctx.cloud, api.PORTS, network_id=self.object_id(ctx))
        if router := await self._router(ctx):
            ports += await routing.interfaces(ctx.cloud, router)
        subnets = await blockers.foreign_subnets(ctx, self.object_id(ctx))
        return [*await blockers.holders(ctx, ports), *subnets]

    async def _router(self, ctx: Context) -> str | None:
        """An adopted VPC has no record of its router, which is found by the network's name."""
        if "router" in ctx.parts:
            return ctx.parts["router"].id
        found = await router_of_vpc(ctx.cloud, ctx.physical_id) if ctx.physical_id else None
        return found["id"] if found else None


class Subnet(NeutronType):
    """The subnet is on its VPC's router until it is associated with a route table."""

    collection = api.SUBNETS
    fields = {"VpcId": "network_id", "CidrBlock": "cidr"}
    without_effect = _NO_TAGS | {"AvailabilityZone": "a Neutron subnet spans its network"}
    quota = "subnet"
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS}
    address_property = "CidrBlock"

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        vpc = properties["VpcId"]
        return ordering.subnets_of(vpc), ordering.routes_of(vpc), ordering.route(reference)

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        return [reference]

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if cidr := as_range(properties["CidrBlock"]):
            yield Claim("address range", properties["VpcId"], cidr)

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {"AvailabilityZone": properties["AvailabilityZone"]}

    async def attribute(self, ctx: Context, name: str) -> Value:
        return await super().attribute(ctx, name) if name == "show" else ctx.properties[name]

    async def create_body(self, ctx: Context) -> Json:
        return self.body(ctx.properties) | {"ip_version": 4}

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is None and (router := await router_of_vpc(ctx.cloud, ctx.properties["VpcId"])):
            await _put_on(ctx, router["id"], self.object_id(ctx))

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id and (router := await router_of_vpc(ctx.cloud, ctx.properties["VpcId"])):
            await _take_off(ctx, router["id"], ctx.physical_id)
        await super().delete(ctx)

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        on_it = await api.ports_on(ctx.cloud, self.object_id(ctx))
        # `delete` takes the subnet off its VPC's router.
        router = await router_of_vpc(ctx.cloud, ctx.properties["VpcId"]) if on_it else None
        others = [port for port in on_it if not router or port["device_id"] != router["id"]]
        return await blockers.holders(ctx, others)


async def _put_on(ctx: Context, router: str, subnet: str) -> None:
    if not await routing.has_interface(ctx, router, subnet):
        await routing.add_interface(ctx, router, {"subnet_id": subnet})


async def _take_off(ctx: Context, router: str, subnet: str) -> None:
    if await routing.has_interface(ctx, router, subnet):
        with suppress(Gone):
            await routing.remove_interface(ctx, router, {"subnet_id": subnet})


class RouteTable(RouterBase):
    unsent = {"VpcId"}
    without_effect = _NO_TAGS

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        return [_route_tables_of(properties["VpcId"])]

    async def create_body(self, ctx: Context) -> Json:
        network = routing.gateway_network(await router_of_vpc(ctx.cloud, ctx.properties["VpcId"]))
        return {"external_gateway_info": {"network_id": network}} if network else {}

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed is None:
            await self.set_tags(ctx, [_vpc_tag(ctx.properties["VpcId"])])


class SubnetRouteTableAssociation(Networking, LinkType):
    noun = "route table association"
    key_properties = ("RouteTableId", "SubnetId")
    harms = {Harm.DOWNTIME}

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        where = ordering.location(peers, subnet=properties["SubnetId"])
        return ordering.route(where.subnet), ordering.routes_of(where.network)

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        return [properties["SubnetId"]]

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("route table", properties["SubnetId"])]

    async def locate(self, ctx: Context, key: Json) -> str | None:
        found = await routing.has_interface(ctx, key["RouteTableId"], key["SubnetId"])
        return f"{key['RouteTableId']}:subnet_id={key['SubnetId']}" if found else None

    async def create(self, ctx: Context) -> None:
        if router := await self._own_router(ctx):
            await _take_off(ctx, router, ctx.properties["SubnetId"])
        await super().create(ctx)

    async def join(self, ctx: Context) -> str:
        table, subnet = ctx.properties["RouteTableId"], ctx.properties["SubnetId"]
        await routing.add_interface(ctx, table, {"subnet_id": subnet})
        return f"{table}:subnet_id={subnet}"

    async def sever(self, ctx: Context, key: Json) -> None:
        subnet = key["SubnetId"]
        await routing.remove_interface(ctx, key["RouteTableId"], {"subnet_id": subnet})

    async def delete(self, ctx: Context) -> None:
        await super().delete(ctx)
        if router := await self._own_router(ctx):
            await _put_on(ctx, router, ctx.properties["SubnetId"])

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        key = self.key(ctx)
        return await routing.interface_blockers(ctx, key["RouteTableId"], [key["SubnetId"]])

    async def _own_router(self, ctx: Context) -> str | None:
        subnet = await ctx.cloud.get(api.SUBNETS, ctx.properties["SubnetId"])
        router = await router_of_vpc(ctx.cloud, subnet["network_id"]) if subnet else None
        return router["id"] if router else None


class InternetGateway(Networking):
    """Represents the cloud's external network, and creates nothing."""

    without_effect = _NO_TAGS


class VPCGatewayAttachment(Networking):
    """Gives the VPC's router and its route tables a gateway."""

    without_effect = {"VpnGatewayId": "only an internet gateway can be attached"}
    harms = {Harm.DOWNTIME}

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return [Need(_route_tables_of(properties["VpcId"]), "a gateway serves every route table")]

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        return [ordering.gateway_to(None)]

    def connects(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[str]:
        subnets = peers.having(ordering.EC2_SUBNET, "VpcId", properties["VpcId"])
        return [subnet.reference for subnet in subnets]

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("gateway", properties["VpcId"])]

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        gateway = {"network_id": await routing.only_external_network(ctx.cloud)}
        for router in await self._routers(ctx):
            if not routing.gateway_network(router):
                await routing.set_gateway(ctx, router["id"], gateway)

    async def delete(self, ctx: Context) -> None:
        for router in await self._routers(ctx) if ctx.physical_id else ():
            if routing.gateway_network(router):
                with suppress(Gone):
                    await routing.set_gateway(ctx, router["id"], {})

    async def health(self, ctx: Context) -> Health:
        routers = await self._routers(ctx)
        whole = routers and all(map(routing.gateway_network, routers))
        return Health.HEALTHY if whole else Health.MISSING

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        bound = []
        for router in await self._routers(ctx):
            bound += await api.having(ctx.cloud, api.FLOATING_IPS, router_id=router["id"])
        return routing.floating_ip_blockers(ctx, bound)

    async def _routers(self, ctx: Context) -> list[Json]:
        vpc = ctx.properties["VpcId"]
        # The listings must show new tags, and any gateway that a failed request has set.
        await ctx.cloud.wait_for_listings(api.NETWORK, f"{api.ROUTERS.path}/")
        tables = await _route_tables(ctx.cloud, vpc)
        return [own, *tables] if (own := await router_of_vpc(ctx.cloud, vpc)) else tables


class NetworkInterface(PortBase):
    fields = {"Description": "description", "GroupSet": "security_groups"}
    unsent = {"SubnetId", "PrivateIpAddress"}
    without_effect = _NO_TAGS | {"SourceDestCheck": "a port's security decides that"}

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        if address := properties["PrivateIpAddress"]:
            yield ordering.address_claim_on(properties["SubnetId"], address, peers)

    async def claim_subjects(self, ctx: Context) -> Mapping[str, Peer]:
        given = [ctx.properties["SubnetId"]] if ctx.properties["PrivateIpAddress"] else []
        return await claim_subjects.subnets(ctx, given)

    async def create_body(self, ctx: Context) -> Json:
        id, address = ctx.properties["SubnetId"], ctx.properties["PrivateIpAddress"]
        if (subnet := await ctx.cloud.get(api.SUBNETS, id)) is None:
            raise NotFound(f"subnet {id} does not exist")
        entry = {"subnet_id": id} | ({"ip_address": address} if address else {})
        return self.body(ctx.properties) | {
            "network_id": subnet["network_id"],
            "fixed_ips": [entry],
        }

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        if "GroupSet" in changed and ctx.properties["GroupSet"] is None:
            body["security_groups"] = await self.default_groups(ctx)
        return body

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name != "PrivateIpAddress":
            return await super().attribute(ctx, name)
        return next(
            (fixed_ip["ip_address"] for fixed_ip in (await self.current(ctx))["fixed_ips"]), None
        )
