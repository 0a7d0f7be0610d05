"""The stack for the fleet's tests: it writes, waits for a signal, and writes again."""

import json

from tests.support.world import attr, hot, ref, resource


def _port(**others):
    return resource("OS::Neutron::Port", network=ref("net")) | others


TEMPLATE = hot(
    {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource(
            "OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24", enable_dhcp=False
        ),
        "first": _port(depends_on="subnet"),
        "second": _port(depends_on="first"),
        "handle": resource("OS::Heat::WaitConditionHandle"),
        "wait": resource("OS::Heat::WaitCondition", handle=ref("handle"), timeout=3000)
        | {"depends_on": "second"},
        "last": _port(depends_on="wait"),
    },
    {"heard": attr("wait", "data")},
)
UNATTENDED = hot(
    {name: TEMPLATE["resources"][name] for name in ("net", "subnet")}
    | {f"port{number}": _port(depends_on="subnet") for number in range(8)}
)
"""It needs no signal."""


def objects_of(finished, cancelled):
    """What the cloud should hold. A stack is cancelled while it waits."""
    stacks = finished + cancelled
    return {"networks": stacks, "subnets": stacks, "ports": 2 * stacks + finished, "trusts": stacks}


def is_waiting(api, stack):
    return api.resources(stack).get("wait", {}).get("resource_status") == "CREATE_IN_PROGRESS"


def signal(api, stack):
    api("POST", f"{stack}/resources/handle/signal", {"data": stack}, 200)


def received_its_own_signal(api, stack):
    return list(json.loads(api.outputs(stack)["heard"]).values()) == [stack]


def cancel(api, stack):
    api("POST", f"{stack}/actions", {"cancel_without_rollback": None}, 200)
