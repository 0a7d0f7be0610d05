"""Gateways that bridge a Neutron network to a physical one."""

from collections.abc import Iterable

from stoker.model.cloud import Json
from stoker.model.facts import Claim, Peers
from stoker.model.values import Properties, Value
from stoker.resources.bodies import compact
from stoker.resources.neutron import api
from stoker.resources.neutron.base import NeutronType


class L2Gateway(NeutronType):
    collection = api.L2_GATEWAYS
    extension = "l2-gateway"
    natural_key = ("name",)

    def encode(self, name: str, value: Value) -> Json:
        if name == "devices":
            value = [
                device | {"interfaces": list(map(compact, device["interfaces"]))}
                for device in value
            ]
        return super().encode(name, value)


class L2GatewayConnection(NeutronType):
    collection = api.L2_CONNECTIONS
    extension = "l2-gateway-connection"
    name_field = None
    natural_key = ("l2_gateway_id", "network_id")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("connection", properties["l2_gateway_id"], properties["network_id"])]
