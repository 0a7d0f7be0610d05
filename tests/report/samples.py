"""Templates for the report tests, and a way to read a page without a browser."""

import json
import re
from pathlib import Path

from tests.support.world import attr, hot, ref, resource

EXAMPLES = Path(__file__).parents[2] / "examples"
SITE = EXAMPLES / "load-balanced" / "site.yaml"
WEB_SERVER = EXAMPLES / "web-server.yaml"

MARKUP = '<img src=x onerror="document.title=1"><!--<script>&lt;`*b*`"];\\N|%%{x}\x1b[31m'
MARKUP_SHOWN = MARKUP.replace("\x1b", "\\x1b")
CLOSER = "</script><script>document.title=1</script>"

MARKED_UP = hot(
    {
        MARKUP: resource("OS::Neutron::Net", name=CLOSER),
        "after": resource("OS::Heat::None", depends_on=[MARKUP]),
        "bad": resource("OS::Neutron::Router", value_specs={MARKUP: 1}),
    },
    description=CLOSER,
)

FAILING = """\
heat_template_version: wallaby
resources:
  first: {type: OS::Heat::None}
  broken:
    type: OS::Heat::TestResource
    depends_on: first
    properties: {fail: true}
  later: {type: OS::Heat::None, depends_on: broken}
"""


def crowd(pairs):
    """That many ports and servers side by side, and as many again in a group of nested stacks."""
    member = hot(
        {"port": _port({"get_param": "net"}), "server": _server("port")},
        parameters={"net": {"type": "string"}},
    )
    definition = {"type": "member.yaml", "properties": {"net": ref("net")}}
    resources = {
        "net": resource("OS::Neutron::Net"),
        "group": resource("OS::Heat::ResourceGroup", count=pairs, resource_def=definition),
    }
    for n in range(pairs):
        resources |= {f"port{n}": _port(ref("net")), f"server{n}": _server(f"port{n}")}
    return hot(resources), {"member.yaml": member}


def delays(**waits):
    """Each argument is a resource: its duration in seconds, then its dependencies."""
    return hot(
        {
            name: resource("OS::Heat::Delay", depends_on=after, min_wait=seconds)
            for name, (seconds, *after) in waits.items()
        }
    )


def with_secrets():
    hidden = {
        "password": "hunter2-password",
        "net": "covert-net",
        "range": "10.99.98.0/24",
        "address": "10.99.98.77",
        "image": "cirros",
    }
    given = {name: {"get_param": name} for name in hidden}
    template = hot(
        {
            "random": resource("OS::Heat::RandomString"),
            "network": resource("OS::Neutron::Net", name=given["net"]),
            "subnet": resource("OS::Neutron::Subnet", network=given["net"], cidr=given["range"]),
            "server": resource(
                "OS::Nova::Server",
                image=given["image"],
                flavor="m1.tiny",
                networks=[{"subnet": ref("subnet"), "fixed_ip": given["address"]}],
                admin_pass="literal-admin-pass",
                metadata={"token": attr("random", "value")},
                user_data={"list_join": ["=", ["password", given["password"]]]},
            ),
        },
        {"random": attr("random", "value")},
        parameters={k: {"type": "string", "hidden": True, "default": v} for k, v in hidden.items()},
    )
    return template, [*hidden.values(), "literal-admin-pass"]


def read(file):
    """A page's summary as HTML, and its data."""
    text = Path(file).read_text()
    data = re.search(r"id=data>(.*?)</script>", text)
    return text[text.index("<body>") : data.start()], json.loads(data[1])


def _port(network):
    return resource("OS::Neutron::Port", network=network)


def _server(port):
    return resource(
        "OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=[{"port": ref(port)}]
    )


def subnets_with_ports(count):
    resources = {"net": resource("OS::Neutron::Net")}
    for n in range(count):
        on_net = {"network": ref("net")}
        resources[f"s{n}"] = resource("OS::Neutron::Subnet", cidr=f"10.0.{n}.0/24", **on_net)
        fixed_ips = [{"subnet": ref(f"s{n}")}]
        resources[f"p{n}"] = resource("OS::Neutron::Port", fixed_ips=fixed_ips, **on_net)
    return hot(resources)
