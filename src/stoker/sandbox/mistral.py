"""Mistral: workflows, cron triggers and executions.

No task is run. An execution gives its workflow's `output` as it is written, and fails if one of
the tasks has the action `std.fail`.
"""

import json

import yaml

from stoker.sandbox.core import Json, Refusal, Reply, Request, Row
from stoker.sandbox.generic import GenericCollection, GenericService, wsme_fault

service = GenericService("workflow", lambda status, text: Refusal(status, wsme_fault(text)))

_SECTIONS = ("type", "description", "tags", "input", "output", "task-defaults", "vars")
_TRANSITIONS = ("on-success", "on-error", "on-complete")
_COMMANDS = ("fail", "succeed", "pause", "noop")

WORKFLOWS = (
    GenericCollection(
        api=service,
        table="workflow",
        path="/v2/workflows",
        missing="Workflow not found [workflow_identifier={}]",
        list_key="workflows",
        unique="name",
    )
    .serve_reads()
    .assumable("workflow", definition="", _spec=None)
)
TRIGGERS = GenericCollection(
    api=service,
    table="cron_trigger",
    path="/v2/cron_triggers",
    missing="Cron trigger not found [identifier={}]",
    list_key="cron_triggers",
    required=("name",),
    optional={
        "workflow_input": "{}",
        **dict.fromkeys(("workflow_name", "workflow_id", "pattern")),
        **dict.fromkeys(("first_execution_time", "remaining_executions")),
    },
    unique="name",
).serve_reads()
EXECUTIONS = GenericCollection(
    api=service,
    table="_execution",  # Hidden from the inventory, as Mistral expires executions itself.
    path="/v2/executions",
    missing="WorkflowExecution not found [id={}]",
    list_key="executions",
    optional={"description": "", "input": "{}", "params": "{}"}
    | dict.fromkeys(("id", "workflow_name", "workflow_id")),
).serve_reads()


def _parsed(request: Request) -> Json:
    if request.headers.get("accept") == "application/json":
        raise Refusal(406, {"code": 406, "title": "Not Acceptable", "description": None})
    try:
        document = yaml.safe_load(request.body)
    except yaml.YAMLError:
        document = None
    if not isinstance(document, dict) or str(document.pop("version", "")) != "2.0":
        raise service.error(400, "Invalid DSL: 'version' is a required property")
    if len(document) != 1:
        raise service.error(400, "The sandbox takes one workflow in a definition.")
    [(name, spec)] = document.items()
    tasks = service.fields(spec, ("tasks",), _SECTIONS)["tasks"]
    for task in tasks.values():
        for step in (step for key in _TRANSITIONS for step in task.get(key, ())):
            target = str(next(iter(step)) if isinstance(step, dict) else step)
            if target not in tasks and not target.startswith(_COMMANDS):
                raise service.error(400, f"Task '{target}' not found.")
    return {"name": name, "definition": request.body.decode(), "_spec": spec}


def _resolve_workflow(request: Request, given: Json, input_key: str) -> Row:
    """The workflow that a trigger or an execution names. Refuse input that does not fit it."""
    workflow = WORKFLOWS.find(request, given["workflow_id"] or given["workflow_name"])
    values = service.decoded(input_key, given[input_key])
    if workflow["_spec"]:
        declared = workflow["_spec"].get("input", [])
        required = {entry for entry in declared if isinstance(entry, str)}
        optional = {name for entry in declared if isinstance(entry, dict) for name in entry}
        missing, extra = sorted(required - {*values}), sorted({*values} - required - optional)
        if missing or extra:
            faults = f"name={workflow['name']}, missing={missing}, unexpected={extra}"
            raise service.error(400, f"Invalid input [{faults}]")
    given |= {"workflow_id": workflow["id"], "workflow_name": workflow["name"]}
    return workflow


@service.route("POST", WORKFLOWS.path, status=201)
def create_workflow(request: Request) -> Json:
    return {"workflows": [WORKFLOWS.view(WORKFLOWS.add(request, _parsed(request)))]}


@service.route("PUT", WORKFLOWS.path)
def update_workflow(request: Request) -> Json:
    fields = _parsed(request)
    id = WORKFLOWS.find(request, fields["name"])["id"]
    return {"workflows": [WORKFLOWS.view(request.world["workflow"].update(id, fields))]}


@service.route("DELETE", "/v2/workflows/{id}")
def delete_workflow(request: Request, id: str) -> None:
    id = WORKFLOWS.find(request, id)["id"]
    if request.world["cron_trigger"].count("workflow_id", id):
        raise service.error(400, "Can't delete workflow that has cron triggers associated.")
    request.world["workflow"].delete(id)


@service.route("POST", TRIGGERS.path)
def create_trigger(request: Request) -> Reply:
    given = TRIGGERS.given(request)
    first, count = given["first_execution_time"], given["remaining_executions"]
    if not given["pattern"] and not first:
        raise service.error(400, "Pattern or first_execution_time must be specified.")
    if not given["pattern"] and (count or 1) > 1:
        raise service.error(400, "Pattern must be provided if count is superior to 1.")
    _resolve_workflow(request, given, "workflow_input")
    soon = request.world.timestamp("%Y-%m-%d %H:%M:00", at=request.world.now + 60)
    given["next_execution_time"] = f"{first}:00" if first else soon
    return TRIGGERS.reply(TRIGGERS.add(request, given), 201)


@service.route("DELETE", "/v2/cron_triggers/{id}")
def delete_trigger(request: Request, id: str) -> None:
    request.world["cron_trigger"].delete(TRIGGERS.find(request, id)["id"])


@service.route("POST", EXECUTIONS.path)
def start_execution(request: Request) -> Reply:
    world, given = request.world, EXECUTIONS.given(request)
    if earlier := EXECUTIONS.get(request, given["id"]):
        return EXECUTIONS.reply(earlier, 201)
    spec = _resolve_workflow(request, given, "input")["_spec"] or {"tasks": {}}
    running = {"id": given["id"] or world.new_id(), "state": "RUNNING", "output": "{}"}
    execution = EXECUTIONS.add(request, given | running | {"state_info": None})
    end = {"state": "SUCCESS", "output": json.dumps(spec.get("output", {}))}
    if world.should_fail or any(
        task.get("action") == "std.fail" for task in spec["tasks"].values()
    ):
        end = {"state": "ERROR", "state_info": "Failure caused by error in tasks"}
    service.after(world, 3, EXECUTIONS.table, execution["id"], end)
    return EXECUTIONS.reply(execution, 201)
