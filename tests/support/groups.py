"""A group of nodes like Magnum's, where a node's reference is its server's ID."""

from tests.support.world import hot, ref, resource


def nodes(count, *removed, mode="append", name="node-%index%"):
    group = resource(
        "OS::Heat::ResourceGroup",
        count=count,
        resource_def=resource("node.yaml", name=name),
        removal_policies=[{"resource_list": list(removed)}],
        removal_policies_mode=mode,
    )
    return hot({"group": group})


def files(trouble=None, flavor="m1.tiny"):
    """`trouble` is node 1's state after its server is created: "booting" or "failed"."""

    def if_node_1(then, otherwise):
        return {"if": [{"equals": [{"get_param": "name"}, "node-1"]}, then, otherwise]}

    server = resource(
        "OS::Nova::Server",
        image="cirros",
        flavor=flavor,
        flavor_update_policy="REPLACE",
        networks=[{"network": "private"}],
    )
    boot = resource(
        "OS::Heat::TestResource",
        value=ref("server"),
        fail=if_node_1(trouble == "failed", False),
        action_wait_secs={"create": if_node_1(3000 if trouble == "booting" else 0, 0)},
    )
    node = hot(
        {"server": server, "boot": boot},
        {"OS::stack_id": ref("server")},
        parameters={"name": {"type": "string"}},
    )
    return {"node.yaml": node}
