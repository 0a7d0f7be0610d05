"""Service function chaining (SFC) and tap as a service (TaaS)."""

from collections.abc import Iterable

from stoker.model.facts import Claim, Need, Peers
from stoker.model.values import Properties
from stoker.resources import ordering
from stoker.resources.lookup import ByName
from stoker.resources.neutron import api
from stoker.resources.neutron.base import NeutronType

# A tap is DOWN until its agent reports ACTIVE or ERROR.
_TAP_READY = frozenset({"ACTIVE"})


class FlowClassifier(NeutronType):
    collection = api.FLOW_CLASSIFIERS
    extension = "flow_classifier"
    named_as = ("flow_classifier", "name")


class PortPair(NeutronType):
    collection = api.PORT_PAIRS
    extension = "sfc"
    named_as = ("port_pair", "name")

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        for side in ("ingress", "egress"):
            yield Need(ordering.server_on(properties[side]), "a port pair needs its ports' server")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("port pair", properties["ingress"], properties["egress"])]


class PortPairGroup(NeutronType):
    collection = api.PORT_PAIR_GROUPS
    extension = "sfc"
    named_as = ("port_pair_group", "name")


class PortChain(NeutronType):
    collection = api.PORT_CHAINS
    extension = "sfc"


class TapService(NeutronType):
    collection = api.collection("/taas/tap_services", "tap_service")
    extension = "taas"
    fields = {"port": "port_id"}
    ready = _TAP_READY
    lingers = True
    named_as = ("tap_service", "name")


class TapFlow(NeutronType):
    collection = api.collection("/taas/tap_flows", "tap_flow")
    extension = "taas"
    fields = {"port": "source_port", "tap_service": "tap_service_id"}
    ready = _TAP_READY
    lingers = True


flow_classifier = ByName("flow classifier", FlowClassifier.collection)
port_pair = ByName("port pair", PortPair.collection)
port_pair_group = ByName("port pair group", PortPairGroup.collection)
tap_service = ByName("tap service", TapService.collection)
