"""Small templates for the command line's tests."""

from tests.support.world import attr, hot, ref, resource

SECRET = "correct-horse-battery"
NET = resource("OS::Neutron::Net")
SUBNET = resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24")

NETWORK = hot(
    {
        "net": resource("OS::Neutron::Net", name={"get_param": "label"}),
        "subnet": SUBNET,
        "token": resource("OS::Heat::Value", value={"get_param": "password"}),
    },
    {"net": ref("net"), "dns": attr("subnet", "dns_nameservers"), "token": attr("token", "value")},
    parameters={
        "label": {"type": "string", "default": "first"},
        "password": {"type": "string", "hidden": True, "default": SECRET},
    },
)
SLOW = hot(
    {
        "net": NET,
        "slow": resource("OS::Heat::Delay", "net", min_wait={"get_param": "wait"}),
        "last": resource("OS::Heat::None", "slow"),
    },
    parameters={"wait": {"type": "number", "default": 600}},
)


def volume(size):
    return hot({"disk": resource("OS::Cinder::Volume", size=size)})
