"""The alarm types whose properties map almost directly to their rule."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.values import Properties, Value, select
from stoker.resources.aodh.alarm import Alarm


class Event(Alarm):
    kind = "event"


class Prometheus(Alarm):
    kind = "prometheus"


class MemberHealth(Alarm):
    kind = "loadbalancer_member_health"
    fields = {"pool": "pool_id", "stack": "stack_id"}


class _Gnocchi(Alarm):
    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from super().check(properties)
        if properties["aggregation_method"] in (None, ""):
            yield PropertyIssue(
                "Aodh requires an aggregation_method", None, "Add one, such as mean."
            )


class OneResource(_Gnocchi):
    kind = "gnocchi_resources_threshold"


class ByMetrics(_Gnocchi):
    kind = "gnocchi_aggregation_by_metrics_threshold"


class ByResources(_Gnocchi):
    kind = "gnocchi_aggregation_by_resources_threshold"

    def from_rule(self, rule: Json) -> Properties:
        """Aodh joins a filter on the project to a member's query, and reformats the text."""
        with suppress(KeyError, ValueError):
            query = json.loads(rule["query"])
            while _is_project_filter(select(query, ["and", 0])) and len(query["and"]) == 2:
                query = query["and"][1]
            return rule | {"query": json.dumps(query, sort_keys=True)}
        return rule


def _is_project_filter(condition: Value) -> bool:
    paths = (["=", "created_by_project_id"], ["or", 0, "=", "created_by_project_id"])
    return any(select(condition, path) for path in paths)


class Composite(Alarm):
    kind = "composite"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from super().check(properties)
        rules = _simple_rules(select(properties["composite_rule"], ["rules"]))
        if any(not rule.get("type") for rule in rules):
            advice = "Give a type such as prometheus or gnocchi_resources_threshold."
            yield PropertyIssue("Aodh requires a type in each rule", "composite_rule", advice)

    def rule(self, properties: Properties) -> Json:
        given = properties["composite_rule"]
        return {given["operator"]: given["rules"]}

    def from_rule(self, rule: Json) -> Properties:
        operator = "and" if "and" in rule else "or"
        return {"composite_rule": {"operator": operator, "rules": rule.get(operator)}}


def _simple_rules(rules: Value) -> Iterator[Json]:
    for rule in rules if isinstance(rules, list) else ():
        if isinstance(rule, dict) and rule.keys() in ({"and"}, {"or"}):
            yield from _simple_rules(*rule.values())
        elif isinstance(rule, dict):
            yield rule
