"""OS::Mistral::Workflow: its properties become a definition in Mistral's own language."""

import json
from collections.abc import Iterable, Set
from dataclasses import replace

import yaml

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, Refused
from stoker.model.resource import LAST_READ, Context, Impact
from stoker.model.values import Properties, Value, is_known
from stoker.resources.lookup import ByName, is_uuid
from stoker.resources.named import NamedType
from stoker.resources.ordering import entries

MISTRAL = "workflow"
WORKFLOWS = Collection(MISTRAL, "/workflows", None, "workflows", id_key="name")
TRIGGERS = Collection(MISTRAL, "/cron_triggers", None, "cron_triggers", id_key="name")
EXECUTIONS = Collection(MISTRAL, "/executions", None, "executions")

_SECTIONS = ("type", "description", "tags", "input", "output", "task_defaults", "tasks")
_SHOWN = ("id", "workflow_name", "created_at", "updated_at", "state")
_OTHER_WAYS = "Start it with an OS::Zaqar::MistralTrigger or an OS::Mistral::CronTrigger."

by_name = ByName("workflow", WORKFLOWS)


def naming(workflow: str) -> Json:
    """The field by which a trigger or an execution names a workflow."""
    return {"workflow_id" if is_uuid(workflow) else "workflow_name": workflow}


def _dashed(fields: Json) -> Json:
    return {name.replace("_", "-"): value for name, value in fields.items() if value is not None}


def _spec(properties: Properties) -> Json:
    tasks = {}
    for task in properties["tasks"]:
        own = _dashed({k: v for k, v in task.items() if k not in ("name", "policies")})
        tasks[task["name"]] = _dashed(task.get("policies") or {}) | own
    inputs = (properties["input"] or {}).items()
    spec = {name: properties[name] for name in _SECTIONS} | {
        "input": [name if value is None else {name: value} for name, value in inputs],
        "task_defaults": _dashed(properties["task_defaults"] or {}),
        "tasks": tasks,
    }
    return _dashed({name: value or None for name, value in spec.items()})


def _from_spec(spec: Json) -> Properties:
    """The inverse of `_spec`. A task's policies stay among the task's own keys."""
    properties = {name: _underscored(spec).get(name) for name in _SECTIONS}
    inputs = (each if isinstance(each, dict) else {each: None} for each in spec.get("input", ()))
    tasks = sorted(spec.get("tasks", {}).items())
    return properties | {
        "input": {name: value for each in inputs for name, value in each.items()},
        "task_defaults": _underscored(properties["task_defaults"] or {}),
        "tasks": [{"name": name} | _underscored(task) for name, task in tasks],
    }


def _underscored(fields: Json) -> Json:
    return {name.replace("-", "_"): value for name, value in fields.items()}


class Workflow(NamedType):
    collection = WORKFLOWS
    named_as = ("workflow", "name")

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        for name in ("params", "use_request_body_as_input"):
            if properties[name]:
                message = f"{name} is for signals, and Stoker starts no workflow on a signal"
                yield PropertyIssue(message, name, _OTHER_WAYS, "warning")
        for task in entries(properties["tasks"]):
            if task and is_known(task) and bool(task["action"]) == bool(task["workflow"]):
                yield PropertyIssue(
                    f"task {task['name']} needs either an action or a workflow", "tasks"
                )
            if task.get("requires") and properties["type"] == "direct":
                yield PropertyIssue(
                    "only the tasks of a reverse workflow can have `requires`", "tasks"
                )
            if task.get("concurrency") and not task.get("with_items"):
                yield PropertyIssue("a task can have `concurrency` only with `with_items`", "tasks")

    def predict_reference(self, properties: Properties) -> Value:
        return properties["name"] or None

    def body(self, properties: Properties) -> Json:
        return {"name": properties["name"]}

    async def named(self, ctx: Context, name: str) -> list[Json]:
        return [found] if (found := await ctx.cloud.get(WORKFLOWS, name)) else []

    async def post(self, ctx: Context, body: Json) -> Json:
        await self._define(ctx, "POST", body["name"])
        return body

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await self._define(ctx, "PUT", self.object_id(ctx))

    async def observe(self, ctx: Context) -> Properties:
        held = yaml.safe_load((await self.current(ctx))["definition"]).get(ctx.physical_id, {})
        return _from_spec(held) | {"name": ctx.physical_id}

    def wanted(self, ctx: Context) -> Properties:
        return _from_spec(_spec(ctx.properties))

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        return bool(wanted == actual)

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        return [
            Blocker("cron trigger", trigger["name"])
            for trigger in await ctx.cloud.list(TRIGGERS)
            if trigger["workflow_name"] == ctx.physical_id
            # A trigger of the stack may have the same name, and so the same ID, as the workflow.
            and not ctx.peers.having("OS::Mistral::CronTrigger", "name", trigger["name"])
        ]

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        return replace(impact, attributes={"data"}) if "input" in changed else impact

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "alarm_url":
            raise Refused("Stoker has no webhook that starts a workflow", hint=_OTHER_WAYS)
        if name == "data":
            return {"name": ctx.physical_id, "input": ctx.properties["input"]}
        if name != "executions":
            return await super().attribute(ctx, name)
        query = {"workflow_name": ctx.physical_id, "include_output": True}
        return [
            {key: execution.get(key) for key in _SHOWN}
            | {key: json.loads(execution.get(key) or "{}") for key in ("input", "output")}
            for execution in await ctx.cloud.list(EXECUTIONS, query)
        ]

    async def _define(self, ctx: Context, method: str, name: str) -> None:
        ctx.memo.pop(LAST_READ, None)
        # Mistral refuses YAML aliases. A copy through JSON shares no objects, so none are written.
        document = json.loads(json.dumps({"version": "2.0", name: _spec(ctx.properties)}))
        text = yaml.safe_dump(document, sort_keys=False).encode()
        # Mistral offers this route only as text/plain, although it answers in JSON.
        headers = {"content-type": "text/plain", "accept": "*/*"}
        await ctx.cloud.request(MISTRAL, method, WORKFLOWS.path, data=text, headers=headers)
