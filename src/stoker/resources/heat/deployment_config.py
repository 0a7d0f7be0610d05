"""The config that a guest is sent for one action: the template's config, with its inputs filled."""

from collections.abc import Mapping

from stoker.guests import configs
from stoker.model.errors import Refused
from stoker.model.resource import Context
from stoker.model.values import Properties, Value

_DESCRIPTIONS = {
    "deploy_server_id": "The server that this is applied to",
    "deploy_action": "The action that is under way",
    "deploy_stack_id": "The name and ID of the deployment's stack",
    "deploy_resource_name": "The deployment's name in its template",
    "deploy_signal_transport": "How the result is sent back",
    "deploy_signal_id": "The URL that the result is sent to",
    "deploy_signal_verb": "The HTTP method that the result is sent with",
}


def source(ctx: Context, properties: Properties) -> dict[str, Value]:
    """Raises `NotFound` if the config that the deployment names does not exist."""
    id = properties["config"]
    return configs.get(ctx.documents, id).body if id else configs.body({})


def applies(config: Mapping[str, Value], properties: Properties, action: str) -> bool:
    if config["group"] == "component" and isinstance(config["config"], dict):
        return any(action in entry["actions"] for entry in config["config"]["configs"])
    return action in properties["actions"]


def given_inputs(config: Mapping[str, Value], properties: Properties) -> list[dict[str, Value]]:
    """The declared inputs with their values, and then the values that were not declared."""
    values = dict(properties["input_values"] or {})
    declared = [
        {**input, "value": values.pop(input["name"], input.get("default"))}
        for input in config["inputs"]
    ]
    return declared + [{"name": str(name), "value": value} for name, value in values.items()]


def derive(
    ctx: Context,
    config: Mapping[str, Value],
    properties: Properties,
    action: str,
    reply_to: Mapping[str, str],
) -> dict[str, Value]:
    ours = {
        "deploy_server_id": properties["server"],
        "deploy_action": action,
        "deploy_stack_id": f"{ctx.stack.name}/{ctx.stack.id}",
        "deploy_resource_name": ctx.name,
        "deploy_signal_transport": properties["signal_transport"],
        **reply_to,
    }
    inputs = given_inputs(config, properties) + [
        {"name": name, "value": value, "description": _DESCRIPTIONS[name]}
        for name, value in ours.items()
    ]
    content = config["config"] or ""
    if "input_key" in properties:
        values = {input["name"]: input["value"] for input in inputs}
        content = _filled(config["config"], values, properties) or {}
    return {
        **config,
        "name": properties["name"] or config["name"] or ctx.generated_name,
        "group": config["group"] or configs.UNGROUPED,
        "config": content,
        "inputs": inputs,
    }


def _filled(snippet: Value, values: Mapping[str, Value], properties: Properties) -> Value:
    if isinstance(snippet, list):
        return [_filled(item, values, properties) for item in snippet]
    if not isinstance(snippet, dict):
        return snippet
    name = snippet.get(properties["input_key"])
    if len(snippet) > 1 or not isinstance(name, str):
        return {key: _filled(item, values, properties) for key, item in snippet.items()}
    if name not in values and properties["input_values_validate"] == "STRICT":
        raise Refused(f"the config reads the input {name}", hint="Give it in input_values.")
    return values.get(name)
