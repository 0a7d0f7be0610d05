"""A stack with hidden values in many positions, for tests that search all output for leaks.

Each value has the word CANARY beside characters that URLs, JSON, HTML and shells escape. So a
search for that word finds the value however it is escaped, and also finds a part of the value.
"""

import json

from tests.support.world import attr, hot, ref, resource

CANARY = "zq9canary"


def leaks(text):
    """The text around each occurrence of CANARY."""
    lowered = text.lower()
    starts = (n for n in range(len(text)) if lowered.startswith(CANARY, n))
    return [text[max(start - 80, 0) : start + 40] for start in starts] if CANARY in lowered else []


def param(*path):
    return {"get_param": list(path)}


def values(version="1"):
    return {
        "password": f"p@ss {CANARY}/+&\"'<é>\\{version}",
        "net_name": f"net {CANARY}&é{version}",
        "box_name": f"box {CANARY}+é{version}",
        "key_name": f"key-{CANARY}-{version}",
        "accounts": {f"user-{CANARY}-{version}": f"{CANARY}{version}", f"{CANARY}-unset": None},
        "names": f"a-{CANARY}-{version},b-{CANARY}-{version}",
    }


def _hidden(type="string", **more):
    return {"type": type, "hidden": True, **more}


PARAMETERS = {
    **{name: _hidden() for name in ("password", "net_name", "box_name", "key_name")},
    "accounts": _hidden("json"),
    "names": _hidden("comma_delimited_list"),
    "fallback": _hidden(default=f"default-{CANARY}"),
}
BY_NAME = {"repeat": {"for_each": {"%n%": param("names")}, "template": {"%n%": "admin"}}}
KEYED = {"map_replace": [{"old": "admin"}, {"keys": {"old": param("key_name")}}]}

CHILD = hot(
    {"copy": resource("OS::Heat::Value", value=[param("given"), param("map"), param("own")])},
    {"given": param("given"), "copy": attr("copy", "value"), "inherited": param("inherited")},
    parameters={
        "given": {"type": "string"},
        "map": {"type": "json"},
        "own": _hidden(default=f"child-{CANARY}"),
        "inherited": _hidden(),
    },
)
FILES = {"child.yaml": json.dumps(CHILD)}
_CHILD_INPUTS = {"given": param("password"), "map": param("accounts")}
_INLINE = json.dumps(hot({"copy": resource("OS::Heat::Value", value="KEY")}, {"key": "KEY"}))

RESOURCES = {
    "net": resource("OS::Neutron::Net", name=param("net_name")),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24"),
    "port": resource("OS::Neutron::Port", "subnet", network=param("net_name")),
    "box": resource("OS::Swift::Container", name=param("box_name")),
    "key": resource("OS::Nova::KeyPair", name=param("key_name")),
    "server": resource(
        "OS::Nova::Server",
        image="cirros",
        flavor="m1.tiny",
        networks=[{"port": ref("port")}],
        key_name=ref("key"),
        metadata=KEYED,
    ),
    "ids": resource("OS::Heat::Value", value=[ref("box"), ref("key")]),
    "addresses": resource("OS::Heat::Value", value=attr("server", "addresses")),
    "keys": resource("OS::Heat::Value", value=[BY_NAME, KEYED, param("accounts")])
    | {"metadata": KEYED},
    "child": resource("child.yaml", **_CHILD_INPUTS),
    "group": resource(
        "OS::Heat::ResourceGroup",
        count=1,
        resource_def=resource("child.yaml", **_CHILD_INPUTS) | {"metadata": KEYED},
    ),
    "boxes": resource(
        "OS::Heat::ResourceGroup",
        count=1,
        resource_def=resource(
            "OS::Swift::Container", name={"list_join": ["-", [param("box_name"), "%index%"]]}
        ),
    ),
    "inline": resource(
        "OS::Heat::Stack",
        template={"str_replace": {"template": _INLINE, "params": {"KEY": param("key_name")}}},
    ),
    "merged": resource(
        "OS::Heat::Stack",
        template={"get_file": "child.yaml"},
        parameters={"map_merge": [_CHILD_INPUTS]},
    ),
    "config": resource("OS::Heat::SoftwareConfig", config=param("fallback")),
}
OUTPUTS = {
    "password": param("password"),
    "accounts": param("accounts"),
    "box": ref("box"),
    "url": attr("box", "WebsiteURL"),
    "boxes": attr("boxes", "refs"),
    "networks": attr("server", "networks"),
    "nested": attr("child", "copy"),
    "inline": attr("inline", "outputs"),
    "cidr": attr("subnet", "cidr"),
}
TEMPLATE = hot(RESOURCES, OUTPUTS, parameters=PARAMETERS)


def environment(version="1"):
    defaults = {"inherited": f"inherited-{CANARY}"}
    return {"parameters": values(version), "parameter_defaults": defaults}


def with_resource(definition):
    return hot(RESOURCES | {"extra": definition}, OUTPUTS, parameters=PARAMETERS)


INVALID_RESOURCES = {
    "a name that is nearly right": resource(
        "OS::Neutron::Port", network={"list_join": ["", [param("net_name"), "x"]]}
    ),
    "a public name close to a secret": resource("OS::Neutron::Port", network="net zq9 canary&é1"),
    "a key pair that is not there": resource(
        "OS::Nova::Server", image="cirros", flavor="m1.tiny", key_name=param("password")
    ),
    "keys that are not properties": {"type": "OS::Neutron::Net", "properties": KEYED},
    "keys that are not parameters": resource(
        "OS::Heat::Stack", template={"get_file": "child.yaml"}, parameters=KEYED
    ),
    "a type": resource("OS::Heat::ResourceGroup", resource_def={"type": param("password")}),
    "an attribute": resource("OS::Heat::Value", value=attr("net", param("password"))),
    "a path": resource("OS::Heat::Value", value=attr("keys", "value", 2, "user")),
    "an external ID": resource("OS::Swift::Container") | {"external_id": param("key_name")},
    "a value that the cloud refuses": resource(
        "OS::Neutron::Net", value_specs={"mtu": param("password")}
    ),
    "a key that the cloud refuses": resource("OS::Neutron::Net", value_specs=KEYED),
}
