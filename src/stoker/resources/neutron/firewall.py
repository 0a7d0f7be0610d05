"""The first version of the firewall service."""

from stoker.model.cloud import Json
from stoker.model.values import Value
from stoker.resources.neutron import api
from stoker.resources.neutron.base import UP_OR_DOWN, NeutronType


class Firewall(NeutronType):
    collection = api.collection("/fw/firewalls", "firewall")
    extension = "fwaas"
    without_effect = {"shared": "Neutron does not share firewalls"}
    ready = UP_OR_DOWN | {"INACTIVE"}
    lingers = True


class FirewallPolicy(NeutronType):
    collection = api.collection("/fw/firewall_policies", "firewall_policy", "firewall_policies")
    extension = "fwaas"
    resets = {"firewall_rules": []}


class FirewallRule(NeutronType):
    collection = api.collection("/fw/firewall_rules", "firewall_rule")
    extension = "fwaas"
    resets = dict.fromkeys(
        ("source_ip_address", "destination_ip_address", "source_port", "destination_port")
    )

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, None if (name, value) == ("protocol", "any") else value)
