"""The retired OS::Neutron::LBaaS types. Each behaves as the Octavia type that succeeded it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import ResourceType
from stoker.model.schema import Schema
from stoker.model.values import Properties, Value
from stoker.resources import catalogue
from stoker.resources.octavia.balancer import LoadBalancer
from stoker.resources.octavia.l7 import Policy, Rule
from stoker.resources.octavia.listener import Listener
from stoker.resources.octavia.pool import HealthMonitor, Member, Pool

RETIRED_PROVIDER = "haproxy"


def check_provider(properties: Properties) -> Iterator[PropertyIssue]:
    if properties["provider"] == RETIRED_PROVIDER:
        message = f"Octavia has no provider {RETIRED_PROVIDER}, so the cloud's default is used"
        yield PropertyIssue(message, "provider", severity="warning")


class RetiredV2(ResourceType):
    """Takes the properties and attributes of the successor type that its schema names."""

    def __init__(self, name: str, schema: Schema) -> None:
        successor = catalogue().get(str(schema.successor))
        assert successor
        properties, attributes = successor.schema.properties, successor.schema.attributes
        super().__init__(name, replace(schema, properties=properties, attributes=attributes))


class LoadBalancerV2(RetiredV2, LoadBalancer):
    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        return check_provider(properties)

    def encode(self, name: str, value: Value) -> Json:
        return (
            {} if (name, value) == ("provider", RETIRED_PROVIDER) else super().encode(name, value)
        )


class ListenerV2(RetiredV2, Listener): ...


class PoolV2(RetiredV2, Pool): ...


class MemberV2(RetiredV2, Member): ...


class HealthMonitorV2(RetiredV2, HealthMonitor): ...


class PolicyV2(RetiredV2, Policy): ...


class RuleV2(RetiredV2, Rule): ...
