"""Aodh: alarms of every type. No alarm is ever evaluated."""

import json
from urllib.parse import urlsplit

from stoker.sandbox import service_trusts
from stoker.sandbox.core import Json, Refusal, Reply, Request
from stoker.sandbox.generic import GenericCollection, GenericService, wsme_fault
from stoker.sandbox.traits import has_trait

service = GenericService(
    "alarming", lambda status, text: Refusal(status, {"error_message": wsme_fault(text)})
)

_COMPARED = {"comparison_operator": "eq", "evaluation_periods": 1}
_GNOCCHI = _COMPARED | {"granularity": 60}
_AGGREGATED = ("threshold", "aggregation_method")
# For each alarm type: the required fields of its rule, and the defaults of the other fields.
_RULES: dict[str, tuple[tuple[str, ...], Json]] = {
    "threshold": (
        ("meter_name", "threshold"),
        _COMPARED | {"period": 60, "statistic": "avg", "query": []},
    ),
    "event": ((), {"event_type": "*", "query": []}),
    "composite": ((), {}),
    "prometheus": (("threshold", "query"), {"comparison_operator": "eq"}),
    "loadbalancer_member_health": (("pool_id", "stack_id", "autoscaling_group_id"), {}),
    "gnocchi_resources_threshold": (
        (*_AGGREGATED, "metric", "resource_id", "resource_type"),
        _GNOCCHI,
    ),
    "gnocchi_aggregation_by_metrics_threshold": ((*_AGGREGATED, "metrics"), _GNOCCHI),
    "gnocchi_aggregation_by_resources_threshold": (
        (*_AGGREGATED, "metric", "query", "resource_type"),
        _GNOCCHI,
    ),
}
_ACTIONS = ("alarm_actions", "ok_actions", "insufficient_data_actions")
_SCHEMES = ("http", "https", "log", "test", "zaqar", "heat")

ALARMS = GenericCollection(
    api=service,
    table="alarm",
    path="/v2/alarms",
    missing="Alarm {} not found",
    id_key="alarm_id",
    required=("name", "type"),
    optional={
        "description": "",
        "enabled": True,
        "repeat_actions": False,
        "severity": "low",
        "state": "insufficient data",
        "time_constraints": [],
        **{name: [] for name in _ACTIONS},
        **{f"{type}_rule": None for type in _RULES},
    },
    filters=("q.field", "q.op", "q.value", "limit"),
).serve_reads()


def _rule(request: Request, type: str, given: object) -> Json:
    if type == "composite":
        [(operator, rules)] = service.fields(given, (), ("and", "or")).items()
        return {operator: [_sub_rule(request, rule) for rule in rules]}
    required, defaults = _RULES[type]
    return defaults | service.fields(given, required, defaults)


def _sub_rule(request: Request, given: Json) -> Json:
    if given.keys() in ({"and"}, {"or"}):
        return _rule(request, "composite", given)
    rule = dict(given)
    if not (type := rule.pop("type", None)):
        raise service.error(400, "type must be set in every rule")
    if type not in _RULES or not type.startswith(("gnocchi", "prometheus")):
        raise service.error(400, f"Unsupported sub-rule type :{type} in composite rule")
    return _rule(request, type, rule) | {"type": type}


def _action(request: Request, action: object) -> str:
    url = urlsplit(str(action))
    if url.scheme.removeprefix("trust+") not in _SCHEMES:
        raise service.error(400, f"Unsupported action {action}")
    if url.scheme in ("log", "test") and not request.caller.is_admin:
        raise service.error(401, f"You are not authorized to create action: {action}")
    return str(action) if url.netloc else str(action).replace("://", ":", 1)


def _checked(request: Request) -> Json:
    alarm = {name: value for name, value in ALARMS.given(request).items() if value is not None}
    if "threshold_rule" in alarm and not has_trait(request.world, "train"):
        raise service.error(400, "Unknown attribute for argument data: threshold_rule")
    key = f"{alarm['type']}_rule"
    if [name for name in alarm if name.endswith("_rule")] != [key]:
        raise service.error(400, f"{key} must be set for {alarm['type']} type alarm")
    rule = _rule(request, alarm["type"], alarm[key])
    if alarm["type"] == "gnocchi_aggregation_by_resources_threshold":
        query = service.decoded("query", rule["query"])
        if not request.caller.is_admin:
            own = {"=": {"created_by_project_id": request.caller.project_id}}
            rule["query"] = json.dumps({"and": [own, query]})
    for name in _ACTIONS:
        alarm[name] = [_action(request, action) for action in alarm[name]]
    alarm["description"] = alarm["description"] or f"{alarm['type']} alarm rule"
    return alarm | {key: rule}


def _with_trust(request: Request, alarm: Json, trust_id: str | None = None) -> Json:
    """All the `trust+` actions of an alarm share one trust, which an update keeps."""
    urls = [urlsplit(str(url)) for name in _ACTIONS for url in alarm[name]]
    trusted = [url for url in urls if url.scheme.startswith("trust+")]
    if any("@" in url.netloc for url in trusted):
        raise service.error(400, "trust URL cannot contain a trust ID.")
    try:
        if trusted and not trust_id:
            trust_id = service_trusts.create_trust(request, "aodh")
        elif trust_id and not trusted:
            service_trusts.delete_trust(request, trust_id)
    except Refusal as refusal:
        raise _relayed(refusal) from None
    return alarm | {"_trust_id": trust_id if trusted else None}


def _relayed(refusal: Refusal) -> Refusal:
    """Aodh does not catch Keystone's errors."""
    return service.error(500, f"{refusal.body['error']['message']} (HTTP {refusal.status})")


@service.route("POST", ALARMS.path)
def create_alarm(request: Request) -> Reply:
    return ALARMS.reply(ALARMS.add(request, _with_trust(request, _checked(request))), 201)


@service.route("PUT", "/v2/alarms/{id}")
def replace_alarm(request: Request, id: str) -> Reply:
    trust_id = ALARMS.find(request, id).get("_trust_id")
    alarm = _with_trust(request, _checked(request), trust_id)
    return ALARMS.reply(request.world["alarm"].update(id, alarm))


@service.route("DELETE", "/v2/alarms/{id}")
def delete_alarm(request: Request, id: str) -> Reply | None:
    alarm = ALARMS.find(request, id)
    request.world["alarm"].delete(alarm["id"])
    try:
        if alarm.get("_trust_id"):
            service_trusts.delete_trust(request, alarm["_trust_id"])
    except Refusal as refusal:
        return _relayed(refusal).reply  # The alarm stays deleted.
    return None
