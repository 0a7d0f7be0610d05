"""The alarm types whose properties map almost directly to their rule."""

from stoker.model.cloud import Json
from stoker.model.values import Properties
from stoker.resources.aodh.alarm import Alarm


class Event(Alarm):
    kind = "event"


class Prometheus(Alarm):
    kind = "prometheus"
    rewritten = {"query"}


class MemberHealth(Alarm):
    kind = "loadbalancer_member_health"
    fields = {"pool": "pool_id", "stack": "stack_id"}


class OneResource(Alarm):
    kind = "gnocchi_resources_threshold"


class ByMetrics(Alarm):
    kind = "gnocchi_aggregation_by_metrics_threshold"


class ByResources(Alarm):
    kind = "gnocchi_aggregation_by_resources_threshold"
    rewritten = {"query"}


class Composite(Alarm):
    kind = "composite"

    def rule(self, properties: Properties) -> Json:
        given = properties["composite_rule"]
        return {given["operator"]: given["rules"]}

    def property_of(self, field: str) -> str:
        return "composite_rule" if field in ("and", "or") else field
