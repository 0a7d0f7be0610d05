"""Chooses the sandbox's traits for a case, leaving out those that remove a feature it uses."""

import os
import re

from tests.support.traits import draw_traits

_SEED = os.environ.get("STOKER_TEST_SEED", "0")

_RULED_OUT_BY = {
    "few_extensions": "QoS|qos_policy|Trunk|Segment|dns_(name|domain|assignment)\\b|PortForward|"
    "Metering|Firewall|VPN|IPsec|IKE|L2Gateway|TaaS|FlowClassifier|PortPair|stateful|uplink",
    "no_descriptions": "FloatingIP|EIP|Neutron.*[dD]escription",
    "no_port_security": "port_security",
    "no_tags": "Neutron.*tags|RouteTable",
    "other_defaults": r"\.metadata|\.dns_nameservers",
    "port_security_off": "security_group|SecurityGroup|GroupSet|address_pairs|port_security",
    "train": "MinimumPacketRate|stateful",
}


def traits_for(case, test_name):
    text = repr(case)
    return [
        trait
        for trait in draw_traits(f"{_SEED}/{test_name}")
        if not (trait in _RULED_OUT_BY and re.search(_RULED_OUT_BY[trait], text))
    ]
