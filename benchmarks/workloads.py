"""The benchmarks' templates. `build("wide:1000")` gives the text of each file, main.yaml first.

Changing the parameter `revision` updates exactly one resource, in place.
"""

import json
import math

VERSION = "2021-04-16"
REVISION = {"get_param": "revision"}


def template(resources, outputs, **parameters):
    """Build a template whose string parameters have the given defaults."""
    parameters = {"revision": "1", **parameters}
    return {
        "heat_template_version": VERSION,
        "parameters": {k: {"type": "string", "default": v} for k, v in parameters.items()},
        "resources": resources,
        "outputs": {k: {"value": v} for k, v in outputs.items()},
    }


def resource(type_name, **properties):
    return {"type": type_name, "properties": properties}


def dummy(value):
    return resource("OS::Heat::TestResource", value=value)


def attr(*path):
    return {"get_attr": list(path)}


def ref(name):
    return {"get_resource": name}


def joined(*parts):
    return {"list_join": ["-", list(parts)]}


def wide(n):
    """N independent resources, half TestResource and half Value."""
    resources = {
        f"r{i}": resource("OS::Heat::Value", value=f"v{i}") if i % 2 else dummy(f"v{i}")
        for i in range(n)
    }
    resources["r0"] = dummy(REVISION)
    return template(resources, {"result": attr("r0", "output")}), {}


def chain(n):
    """N resources, each reading an attribute of the one before it."""
    resources = {"r0": dummy("start")}
    for i in range(1, n):
        value = attr(f"r{i - 1}", "output")
        resources[f"r{i}"] = dummy(joined(value, REVISION) if i == n - 1 else value)
    return template(resources, {"result": attr(f"r{n - 1}", "output")}), {}


def group(n):
    """A ResourceGroup of N nested templates, each with 3 resources and an output."""
    member = template(
        {
            "secret": resource("OS::Heat::RandomString", length=16),
            "label": resource("OS::Heat::Value", value=joined("member", {"get_param": "index"})),
            "worker": dummy(joined(attr("label", "value"), {"if": ["first", REVISION, "fixed"]})),
        },
        {"result": attr("worker", "output")},
        index="0",
    )
    member["conditions"] = {"first": {"equals": [{"get_param": "index"}, "0"]}}
    members = resource(
        "OS::Heat::ResourceGroup",
        count=n,
        resource_def=resource("member.yaml", index="%index%", revision=REVISION),
    )
    main = template({"members": members}, {"result": attr("members", "result")})
    return main, {"member.yaml": member}


def nested(depth):
    """A stack with DEPTH levels of nested stacks below it, 2 resources in each."""
    levels = []
    for level in range(depth + 1):
        resources = {"local": dummy(f"level{level}")}
        if level == depth:
            resources["leaf"] = dummy(REVISION)
            result = attr("leaf", "output")
        else:
            resources["child"] = resource(f"level{level + 1}.yaml", revision=REVISION)
            result = attr("child", "result")
        levels.append(template(resources, {"result": result}))
    return levels[0], {f"level{i}.yaml": t for i, t in enumerate(levels) if i}


def cloud(n):
    """A routed network and a security group, then N x (port, server, floating IP)."""
    public = {"get_param": "public_network"}
    resources = {
        "network": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("network"), cidr="10.77.0.0/20"),
        "router": resource("OS::Neutron::Router", external_gateway_info={"network": public}),
        "interface": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
        ),
        "security_group": resource(
            "OS::Neutron::SecurityGroup",
            rules=[
                {"protocol": "tcp", "port_range_min": port, "port_range_max": port}
                for port in (22, 443)
            ],
        ),
    }
    for i in range(n):
        resources[f"port{i}"] = resource(
            "OS::Neutron::Port",
            network=ref("network"),
            fixed_ips=[{"subnet": ref("subnet")}],
            security_groups=[ref("security_group")],
        )
        resources[f"server{i}"] = resource(
            "OS::Nova::Server",
            image={"get_param": "image"},
            flavor={"get_param": "flavor"},
            networks=[{"port": ref(f"port{i}")}],
            metadata={"revision": "fixed" if i else REVISION},
        )
        resources[f"address{i}"] = {
            **resource("OS::Neutron::FloatingIP", floating_network=public, port_id=ref(f"port{i}")),
            "depends_on": "interface",
        }
    addresses = [attr(f"address{i}", "floating_ip_address") for i in range(n)]
    main = template(
        resources, {"result": addresses}, image="cirros", flavor="m1.tiny", public_network="public"
    )
    return main, {}


def fleet(n):
    """`cloud`, with a volume attached to each server."""
    main, files = cloud(n)
    for i in range(n):
        main["resources"][f"volume{i}"] = resource("OS::Cinder::Volume", size=1)
        main["resources"][f"attachment{i}"] = resource(
            "OS::Cinder::VolumeAttachment",
            volume_id=ref(f"volume{i}"),
            instance_uuid=ref(f"server{i}"),
        )
    return main, files


BATCHES = 5


def rolling(n):
    """`fleet` as a group, whose rolling update rebuilds a fifth of the servers at a time."""
    single = fleet(1)[0]
    own = {name: body for name, body in single["resources"].items() if name.endswith("0")}
    shared = {name: body for name, body in single["resources"].items() if name not in own}
    defaults = {name: schema["default"] for name, schema in single["parameters"].items()}
    given = {name: ref(name) for name in ("network", "subnet", "security_group")}
    port = own["port0"]["properties"]
    port["network"] = {"get_param": "network"}
    port["fixed_ips"] = [{"subnet": {"get_param": "subnet"}}]
    port["security_groups"] = [{"get_param": "security_group"}]
    del own["address0"]["depends_on"]
    member = resource("member.yaml", image={"get_param": "image"}, **given)
    shared["members"] = {
        **resource("OS::Heat::ResourceGroup", count=n, resource_def=member),
        "update_policy": {"rolling_update": {"max_batch_size": math.ceil(n / BATCHES)}},
    }
    files = {"member.yaml": template(own, {}, **defaults, **dict.fromkeys(given, ""))}
    return template(shared, {}, **defaults), files


WORKLOADS = {
    builder.__name__: builder for builder in (wide, chain, group, nested, cloud, fleet, rolling)
}


def build(workload):
    kind, size = workload.split(":")
    main, files = WORKLOADS[kind](int(size))
    return {name: json.dumps(data, indent=1) for name, data in {"main.yaml": main, **files}.items()}
