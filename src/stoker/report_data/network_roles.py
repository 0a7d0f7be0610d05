"""A resource as the network diagram reads it: its role, its addresses and its references."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from stoker.model.instance import Instance
from stoker.model.scrub import scrub, secret_texts
from stoker.model.values import MASK, Properties, Unknown, Value, leaves, reveal

_ROLES = {
    "network": ["OS::Neutron::Net", "OS::Neutron::ProviderNet", "AWS::EC2::VPC"],
    "subnet": ["OS::Neutron::Subnet", "AWS::EC2::Subnet"],
    "port": ["OS::Neutron::Port", "AWS::EC2::NetworkInterface"],
    "trunk": ["OS::Neutron::Trunk"],
    "router": ["OS::Neutron::Router", "AWS::EC2::RouteTable"],
    "interface": ["OS::Neutron::RouterInterface", "AWS::EC2::SubnetRouteTableAssociation"],
    "gateway": ["OS::Neutron::RouterGateway"],
    "server": ["OS::Nova::Server", "AWS::EC2::Instance"],
    "balancer": [
        "OS::Octavia::LoadBalancer",
        "OS::Neutron::LBaaS::LoadBalancer",
        "OS::Neutron::Pool",
        "AWS::ElasticLoadBalancing::LoadBalancer",
    ],
    "listener": ["OS::Octavia::Listener", "OS::Neutron::LBaaS::Listener"],
    "pool": ["OS::Octavia::Pool", "OS::Neutron::LBaaS::Pool"],
    "member": [
        "OS::Octavia::PoolMember",
        "OS::Neutron::LBaaS::PoolMember",
        "OS::Neutron::PoolMember",
        "OS::Neutron::LoadBalancer",
    ],
    "floating": ["OS::Neutron::FloatingIP", "OS::Nova::FloatingIP", "AWS::EC2::EIP"],
    "association": [
        "OS::Neutron::FloatingIPAssociation",
        "OS::Nova::FloatingIPAssociation",
        "AWS::EC2::EIPAssociation",
    ],
}
_ROLE_OF = {kind: role for role, kinds in _ROLES.items() for kind in kinds}


@dataclass(frozen=True, slots=True, eq=False)
class DiagramResource:
    """A resource, created or not. Its properties keep their secret marks."""

    path: str
    kind: str
    reference: Value
    properties: Properties
    resolved_names: Mapping[str, str]
    instance: Instance | None
    can_be_named: bool = False
    """The object gets a generated name if the template gives none."""

    @property
    def role(self) -> str:
        return _ROLE_OF.get(self.kind, "")

    @property
    def data(self) -> Mapping[str, Value]:
        return self.instance.data if self.instance else {}

    def stored_attribute(self, name: str) -> Value:
        """An attribute from the stored instance. The cloud is never asked."""
        instance = self.instance
        return instance and reveal(instance.data.get(name) or instance.attributes.get(name))

    @property
    def ids(self) -> list[Value]:
        """The resource's ID, and the IDs of the ports that were created with it."""
        parts = self.instance.intents.values() if self.instance else ()
        found = [self.reference, self.stored_attribute("vip_port_id"), *(part.id for part in parts)]
        return [id for id in found if id and isinstance(id, Hashable)]

    def values(self, *names: str) -> list[Value]:
        """The scalars at the dotted names, including those inside lists. Secrets are revealed."""
        found = []
        for name in names:
            level = [reveal(self.properties.get(name.partition(".")[0]))]
            for key in name.split(".")[1:]:
                entries = (entry for v in level for entry in (v if isinstance(v, list) else [v]))
                level = [entry.get(key) for entry in entries if isinstance(entry, dict)]
            found += [leaf for leaf in reversed([*leaves(level)]) if leaf not in (None, "")]
        return found

    def entries(self, name: str) -> list[Properties]:
        """The maps in a list property. Secrets are revealed."""
        listed = reveal(self.properties.get(name))
        return [item for item in listed if isinstance(item, dict)] if type(listed) is list else []

    def shown(self, value: Value) -> str:
        """The value as the template wrote it, with secrets masked."""
        if isinstance(value, Unknown):
            return value.source
        secrets = secret_texts([self.properties])
        if str(value) in secrets:
            return MASK
        names = (key.partition(":")[2] for key, id in self.resolved_names.items() if id == value)
        return scrub(next(names, str(value)), secrets)

    def details(self, *names: str) -> list[str]:
        return [
            self.shown(value) for value in self.values(*names) if not isinstance(value, Unknown)
        ]

    @property
    def name(self) -> str:
        """Its name in the cloud. An adopted object, which has no intents, kept its own name."""
        if given := self.values("name"):
            return "" if isinstance(given[0], Unknown) else self.shown(given[0])
        is_named = self.can_be_named or self.role in ("server", "network")
        return self.instance.label if is_named and self.instance and self.instance.intents else ""

    @property
    def floating_address(self) -> str:
        given = self.stored_attribute("address") or self.stored_attribute("floating_ip_address")
        return self.shown(given) if given else next(iter(self.details("floating_ip_address")), "")

    @property
    def addresses(self) -> list[str]:
        """The assigned addresses, or else the addresses that the template requests."""
        given = []
        if self.role == "balancer":
            given = [self.stored_attribute("vip_address")]
        elif self.role in ("port", "server"):
            stored = [address for _, address in self.data.get("addresses", ())]
            given = [*self.data.get("address_networks", stored)]
        asked = ("fixed_ips.ip_address", "networks.fixed_ip", "vip_address", "vip.address")
        found = given if any(given) else self.values(*asked)
        return [address for address in dict.fromkeys(found) if isinstance(address, str)]
