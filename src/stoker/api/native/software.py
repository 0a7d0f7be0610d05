"""Software configs and deployments."""

from stoker.api.http import NO_CONTENT, ApiResponse, UserCall
from stoker.api.native.paging import page
from stoker.api.routing import PROJECT, Routes
from stoker.model.values import MASK, Value
from stoker.service.software import Software

routes = Routes()

_CONFIGS, _DEPLOYMENTS = f"{PROJECT}/software_configs", f"{PROJECT}/software_deployments"


def _software(call: UserCall) -> Software:
    return Software(call.app, call.caller)


@routes.on("GET", _CONFIGS)
def list_configs(call: UserCall) -> Value:
    query, configs = call.request.query, _software(call).configs()
    shown = page(query, configs, lambda each: each["id"], {}, query.get("marker"))
    return {"software_configs": shown}


@routes.on("POST", _CONFIGS)
def create_config(call: UserCall) -> Value:
    return {"software_config": _software(call).create_config(call.request.document)}


@routes.on("GET", _CONFIGS + "/{id}")
def show_config(call: UserCall, id: str) -> Value:
    return {"software_config": _config(call, _software(call).config(id))}


@routes.on("DELETE", _CONFIGS + "/{id}")
def delete_config(call: UserCall, id: str) -> ApiResponse:
    _software(call).delete_config(id)
    return NO_CONTENT


@routes.on("GET", _DEPLOYMENTS)
def list_deployments(call: UserCall) -> Value:
    deployments = _software(call).deployments(call.request.query.get("server_id"))
    return {"software_deployments": [_deployment(call, deployment) for deployment in deployments]}


@routes.on("POST", _DEPLOYMENTS)
def create_deployment(call: UserCall) -> Value:
    return {"software_deployment": _software(call).create_deployment(call.request.document)}


@routes.on("GET", _DEPLOYMENTS + "/metadata/{server_id}")
def server_metadata(call: UserCall, server_id: str) -> Value:
    return {"metadata": [_config(call, config) for config in _software(call).for_server(server_id)]}


@routes.on("GET", _DEPLOYMENTS + "/{id}")
def show_deployment(call: UserCall, id: str) -> Value:
    return {"software_deployment": _deployment(call, _software(call).deployment(id))}


@routes.on("PUT", _DEPLOYMENTS + "/{id}")
def update_deployment(call: UserCall, id: str) -> Value:
    return {"software_deployment": _software(call).update_deployment(id, call.request.document)}


@routes.on("DELETE", _DEPLOYMENTS + "/{id}")
def delete_deployment(call: UserCall, id: str) -> ApiResponse:
    _software(call).delete_deployment(id)
    return NO_CONTENT


def _config(call: UserCall, config: dict[str, Value]) -> dict[str, Value]:
    """Masked for a reader: a config holds signal URLs and hidden parameters, with no marks."""
    if call.caller.is_member:
        return config
    inputs = [
        each | {key: MASK for key in ("default", "value") if key in each}
        for each in config["inputs"]
    ]
    return config | {"config": MASK, "inputs": inputs, "options": _masked(config["options"])}


def _deployment(call: UserCall, deployment: dict[str, Value]) -> dict[str, Value]:
    if call.caller.is_member:
        return deployment
    # A script may print its inputs, and the reason for a failure quotes the outputs.
    outputs, failed = deployment["output_values"], deployment["status"] == "FAILED"
    exit_code = {key: outputs[key] for key in ["deploy_status_code"] if key in (outputs or ())}
    return deployment | {
        "input_values": _masked(deployment["input_values"]),
        "output_values": outputs and _masked(outputs) | exit_code,
        "status_reason": MASK if failed else deployment["status_reason"],
    }


def _masked(values: Value) -> Value:
    return dict.fromkeys(values, MASK) if isinstance(values, dict) else MASK
