"""Alarms on one of Ceilometer's meters: OS::Aodh::Alarm and AWS::CloudWatch::Alarm."""

import re
from collections.abc import Iterable

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.values import Properties, Value
from stoker.resources.aodh.alarm import Alarm

_SERVER_METER = re.compile(
    r"instance|memory(\.usage|\.resident)?|cpu(_util)?|vcpus|disk\..+|network\.(incoming|outgoing)\..+"
)
"""These meters have a server's metadata under `user_metadata`. Others have it under `metering`."""
_PREFIX = re.compile(r"^(metadata\.)?((metering|user_metadata)\.)?")
_MEMBER = re.compile(r"\.member\.(\d+)\.(Name|Value)=(.*)", re.DOTALL)
_AWS_WORDS = {
    "GreaterThanOrEqualToThreshold": "ge",
    "GreaterThanThreshold": "gt",
    "LessThanThreshold": "lt",
    "LessThanOrEqualToThreshold": "le",
    "SampleCount": "count",
    "Average": "avg",
    "Sum": "sum",
    "Minimum": "min",
    "Maximum": "max",
}
_AWS_NUMBERS = {"Period": int, "EvaluationPeriods": int, "Threshold": float}


class Threshold(Alarm):
    kind = "threshold"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from super().check(properties)
        message = "current releases of Aodh refuse an alarm on a meter"
        advice = "Use OS::Aodh::GnocchiAggregationByResourcesAlarm or OS::Aodh::PrometheusAlarm."
        yield PropertyIssue(message, None, advice, "warning")

    def from_rule(self, rule: Json) -> Properties:
        """Aodh adds conditions of its own to the query, so the query is left out."""
        return {field: value for field, value in rule.items() if field != "query"}

    def rule(self, properties: Properties) -> Json:
        rule = super().rule(properties)
        group = "user_metadata" if _SERVER_METER.fullmatch(rule["meter_name"]) else "metering"
        matches = [
            {"field": f"metadata.{group}.{_PREFIX.sub('', key)}", "op": "eq", "value": str(value)}
            for key, value in rule.pop("matching_metadata", {}).items()
        ]
        return rule | {"query": [*rule.get("query", ()), *matches]}


def _dimensions(given: list[Value]) -> Json:
    """An item is a map with Name and Value, or one of the two in the form `.member.0.Name=x`."""
    halves: dict[str, Json] = {}
    for dimension in given:
        if found := _MEMBER.fullmatch(str(dimension)):
            halves.setdefault(found[1], {})[found[2]] = found[3]
    whole = [*halves.values(), *(dimension for dimension in given if isinstance(dimension, dict))]
    return {str(dimension.get("Name")): dimension.get("Value") for dimension in whole}


class CloudWatch(Threshold):
    fields = {
        "AlarmDescription": "description",
        "MetricName": "meter_name",
        "Period": "period",
        "EvaluationPeriods": "evaluation_periods",
        "Threshold": "threshold",
        "Statistic": "statistic",
        "ComparisonOperator": "comparison_operator",
        "AlarmActions": "alarm_actions",
        "OKActions": "ok_actions",
        "InsufficientDataActions": "insufficient_data_actions",
    }

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        yield from super().check(properties)
        for name, number in _AWS_NUMBERS.items():
            try:
                number(properties[name] if isinstance(properties[name], str) else 0)
            except ValueError:
                yield PropertyIssue(f"{name} has to be a number", name)
        for name in ("Namespace", "Units"):
            if properties[name]:
                yield PropertyIssue(f"{name} has no effect on Aodh", name, severity="warning")

    def native(self, properties: Properties) -> Properties:
        given = properties | {name: read(properties[name]) for name, read in _AWS_NUMBERS.items()}
        given |= {name: _AWS_WORDS[given[name]] for name in ("Statistic", "ComparisonOperator")}
        native = {field: given[name] for name, field in self.fields.items()}
        matching = _dimensions(properties["Dimensions"] or [])
        return native | {"enabled": True, "repeat_actions": True, "matching_metadata": matching}

    def from_native(self, native: Properties) -> Properties:
        given = {name: native[field] for name, field in self.fields.items() if field in native}
        words = {short: word for word, short in _AWS_WORDS.items()}
        for name in given.keys() & {"Statistic", "ComparisonOperator"}:
            given[name] = words.get(given[name], given[name])
        return given | {name: str(given[name]) for name in given.keys() & _AWS_NUMBERS.keys()}
