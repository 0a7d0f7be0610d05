"""Random stacks. A design is a set of choices that gives a template and the expected cloud."""

import copy
from dataclasses import dataclass, field

from tests.support.world import attr, hot, ref, resource, source_of

PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl sim"
RANGES = ["10.1.0.0/24", "10.1.0.0/25", "10.2.0.0/24"]

STACK_CHOICES = {
    "label": [None, None, "shared", "other"],
    "cidr": RANGES,
    "gateway": ["inline", "separate"],
    "open_ports": [None, None, (22,), (22, 443)],
    "spares": [0, 0, 0, 1, 2],
    "key": [False, False, False, True],
}
HOST_CHOICES = {
    "port": ["own", "own", "implicit"],
    "address": [None, 10, 11, 12],
    "floating": [None, None, "direct", "association"],
    "server": [False, True],
    "flavor": ["m1.tiny", "m1.small"],
    "image": ["cirros", "U12-x86_64-cfntools"],
    "user_data": ["one", "two"],
    "role": ["web", "db"],
    "volume": [None, None, "logs", "data"],
}


@dataclass
class Design:
    choices: dict
    hosts: dict
    renamed: set = field(default_factory=set)
    nested: set = field(default_factory=set)
    order: float = 0.0
    kept: dict = field(default_factory=dict)
    """For each address, the host that no longer asks for it but may still have it."""
    traits: list = field(default_factory=list)
    """The sandbox's traits, which rule some choices out."""

    @classmethod
    def draw(cls, random, traits):
        hosts = {f"h{n}": _draw(HOST_CHOICES, random) for n in range(random.choice([1, 1, 2]))}
        design = cls(_draw(STACK_CHOICES, random), hosts, order=random.random(), traits=traits)
        design.nested = {role for role in design.roles() if random.random() < 0.12}
        return design.made_valid()

    def mutated(self, random):
        design = copy.deepcopy(self)
        for _ in range(random.randint(1, 3)):
            design._mutate(random)
        design.made_valid()
        for _ in self.hosts:  # An address that one host keeps may make another keep its own.
            for name, host in self.hosts.items():
                if host["address"] and design.hosts.get(name, host)["address"] is None:
                    design.kept[host["address"]] = name
            design.made_valid()
        return design

    def _mutate(self, random):
        mutation = random.choice(["stack"] * 3 + ["host"] * 6 + ["rename"] * 2 + ["nest", "hosts"])
        if mutation == "stack" or (mutation == "host" and self.hosts):
            table = STACK_CHOICES if mutation == "stack" else HOST_CHOICES
            target = self.choices if mutation == "stack" else random.choice([*self.hosts.values()])
            name = random.choice([*table])
            target[name] = random.choice([v for v in table[name] if v != target[name]])
        elif mutation in ("rename", "nest"):
            toggled = self.renamed if mutation == "rename" else self.nested
            toggled ^= {random.choice([*self.roles()])}
        elif not self.hosts.pop(name := f"h{random.randrange(3)}", None):
            self.hosts[name] = _draw(HOST_CHOICES, random)

    def made_valid(self):
        if "port_security_off" in self.traits:
            self.choices["open_ports"] = None
        taken = set()
        for name, host in self.hosts.items():
            if host["address"] in taken or self.kept.get(host["address"], name) != name:
                host["address"] = None
            taken.add(host["address"])
            if "no_descriptions" in self.traits:
                host["floating"] = None
            if host["port"] == "implicit":
                host["server"], host["floating"] = True, None
        return self

    def address(self, host):
        return host["address"] and f"{self.choices['cidr'].rpartition('.')[0]}.{host['address']}"

    def name(self, role):
        return f"{role}_again" if role in self.renamed else role

    def path(self, role):
        return f"{self.name(role)}/it" if self._is_nested(role) else self.name(role)

    def _is_nested(self, role):
        return role in self.nested and role not in ("spares", "secret")

    def roles(self):
        """Each resource's definition, by its role."""
        choices = self.choices

        def to(role):
            return ref(self.name(role))

        roles = {
            "net": resource("OS::Neutron::Net", name=choices["label"]),
            "subnet": resource(
                "OS::Neutron::Subnet",
                network=to("net"),
                cidr=choices["cidr"],
                # Fixed addresses stay out of the pool, or another port could get one first.
                allocation_pools=[_pool(choices["cidr"])],
            ),
        }
        if any(host["floating"] for host in self.hosts.values()):
            inline = {"network": "public"} if choices["gateway"] == "inline" else None
            roles["router"] = resource("OS::Neutron::Router", external_gateway_info=inline)
            roles["interface"] = resource(
                "OS::Neutron::RouterInterface", router=to("router"), subnet=to("subnet")
            )
            if not inline:
                roles["gateway"] = resource(
                    "OS::Neutron::RouterGateway", router_id=to("router"), network="public"
                )
        groups = None
        if choices["open_ports"]:
            rules = [
                {"protocol": "tcp", "port_range_min": port, "port_range_max": port}
                for port in choices["open_ports"]
            ]
            roles["group"] = resource("OS::Neutron::SecurityGroup", rules=rules)
            groups = [to("group")]
        if choices["key"]:
            roles["key"] = resource("OS::Nova::KeyPair", name="sim", public_key=PUBLIC_KEY)
        if choices["spares"]:
            spare = resource("OS::Neutron::Port", network=to("net"))
            roles["spares"] = resource(
                "OS::Heat::ResourceGroup", count=choices["spares"], resource_def=spare
            )
        for name, host in self.hosts.items():
            roles |= self._host(name, host, to, groups)
        return roles

    def _host(self, name, host, to, groups):
        roles, address = {}, self.address(host)
        if host["port"] == "own":
            fixed = [{"subnet": to("subnet"), "ip_address": address}] if address else None
            roles[f"{name}_port"] = resource(
                "OS::Neutron::Port", network=to("net"), fixed_ips=fixed, security_groups=groups
            )
            network = {"port": to(f"{name}_port")}
        else:
            network = {"network": to("net"), **({"fixed_ip": address} if address else {})}
        if host["floating"]:
            port = to(f"{name}_port")
            roles[f"{name}_ip"] = resource(
                "OS::Neutron::FloatingIP",
                floating_network="public",
                port_id=port if host["floating"] == "direct" else None,
            )
            if host["floating"] == "association":
                roles[f"{name}_binding"] = resource(
                    "OS::Neutron::FloatingIPAssociation",
                    floatingip_id=to(f"{name}_ip"),
                    port_id=port,
                )
        if host["volume"]:
            roles[f"{name}_volume"] = resource("OS::Cinder::Volume", size=1, name=host["volume"])
        if not host["server"]:
            return roles
        roles["secret"] = resource("OS::Heat::RandomString")
        roles[f"{name}_server"] = resource(
            "OS::Nova::Server",
            flavor=host["flavor"],
            image=host["image"],
            key_name=to("key") if self.choices["key"] else None,
            networks=[network],
            metadata={"role": host["role"], "token": attr(self.name("secret"), "value")},
            user_data_format="RAW",
            user_data=host["user_data"],
        )
        if host["volume"]:
            roles[f"{name}_disk"] = resource(
                "OS::Cinder::VolumeAttachment",
                instance_uuid=to(f"{name}_server"),
                volume_id=to(f"{name}_volume"),
            )
        return roles

    def source(self):
        """The template: no depends_on, a shuffled order, and some resources in nested stacks."""
        resources, files = {}, {}
        roles = [*self.roles().items()]
        roles.sort(key=lambda item: (sum(item[0].encode()) * self.order) % 1)
        for role, definition in roles:
            properties = {k: v for k, v in definition["properties"].items() if v is not None}
            type = definition["type"]
            if self._is_nested(role):
                inner = resource(type, **{k: {"get_param": ["given", k]} for k in properties})
                type = f"{role}.yaml"
                files[type] = hot(
                    {"it": inner},
                    {"OS::stack_id": ref("it")},
                    parameters={"given": {"type": "json"}},
                )
                properties = {"given": properties}
            resources[self.name(role)] = resource(type, **properties)
        return source_of(hot(resources), files=files)


def _draw(table, random):
    return {name: random.choice(values) for name, values in table.items()}


def _pool(cidr):
    prefix = cidr.rpartition(".")[0]
    return {"start": f"{prefix}.50", "end": f"{prefix}.99"}
