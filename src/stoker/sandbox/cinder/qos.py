"""QoS specs, and the volume types that they are associated with."""

from typing import Any

from stoker.sandbox.cinder import types
from stoker.sandbox.cinder.api import service
from stoker.sandbox.core import Identity, Json, Request, Row, World, is_uuid
from stoker.sandbox.nova_style import fault, flag, links, page, read_body, require_admin

_ALL = "/v3/qos-specs"
_ONE = _ALL + "/{id}"


def _specs(request: Request, id: str) -> Row:
    require_admin(request, "volume_extension:qos_specs_manage:get")
    row = request.world["qos_specs"].get(id)
    if row is None:
        raise fault(404, f"No such QoS spec {id}.")
    return row


def _store(world: World, row: Row, pairs: Json) -> Row:
    specs = {key: str(value) for key, value in pairs.items()}
    consumer = specs.pop("consumer", row.get("consumer", "back-end"))
    if consumer not in ("front-end", "back-end", "both"):
        raise fault(400, "Invalid qos specs: Valid consumer of QoS specs are: front-end, back-end")
    merged = {"consumer": consumer, "specs": {**row.get("specs", {}), **specs}}
    return world["qos_specs"].put({**row, **merged})


@service.assumes("qos_specs")
def assume_specs(world: World, _caller: Identity, name: str, **_hints: Any) -> str:
    existing = world["qos_specs"].named(name)
    new = {"id": name if is_uuid(name) else world.new_id(), "name": name}
    return str((existing or _store(world, new, {}))["id"])


@service.route("POST", _ALL)
def create_specs(request: Request) -> Json:
    require_admin(request, "volume_extension:qos_specs_manage:create")
    pairs = dict(read_body(request, "qos_specs", ["name"]))
    name = pairs.pop("name")
    if request.world["qos_specs"].first(name=name):
        raise fault(409, f"QoS Specs {name} already exists.")
    row = _store(request.world, {"id": request.world.new_id(), "name": name}, pairs)
    return show_specs(request, row["id"])


@service.route("GET", _ALL)
def list_specs(request: Request) -> Json:
    require_admin(request, "volume_extension:qos_specs_manage:get_all")
    return page(request, "qos_specs", list(request.world["qos_specs"])[::-1], dict)


@service.route("GET", _ONE)
def show_specs(request: Request, id: str) -> Json:
    return {"qos_specs": _specs(request, id), "links": links(request, f"/qos-specs/{id}")}


@service.route("PUT", _ONE)
def set_keys(request: Request, id: str) -> Any:
    _store(request.world, _specs(request, id), read_body(request, "qos_specs"))
    return request.json


@service.route("PUT", _ONE + "/delete_keys", status=202)
def unset_keys(request: Request, id: str) -> None:
    specs = dict(_specs(request, id)["specs"])
    for key in request.json["keys"]:
        if specs.pop(key, None) is None:
            raise fault(404, f"QoS spec {id} has no spec with key {key}.")
    request.world["qos_specs"].update(id, specs=specs)


@service.route("DELETE", _ONE, status=202)
def delete_specs(request: Request, id: str) -> None:
    if list_associations(request, id)["qos_associations"] and not flag(request.param("force")):
        raise fault(400, "Qos specs still in use.")
    disassociate_all(request, id)
    request.world["qos_specs"].delete(id)


@service.route("GET", _ONE + "/associations")
def list_associations(request: Request, id: str) -> Json:
    rows = request.world["volume_type"].where(qos_specs_id=_specs(request, id)["id"])
    shown = [{"association_type": "volume_type", "name": r["name"], "id": r["id"]} for r in rows]
    return {"qos_associations": shown}


@service.route("GET", _ONE + "/associate", status=202)
def associate(request: Request, id: str) -> None:
    _specs(request, id)
    row = types.find(request, request.param("vol_type_id") or "")
    if row["qos_specs_id"] not in (None, id):
        reason = f"Type {row['id']} is already associated with another qos specs"
        raise fault(400, f"Invalid volume type: {reason}: {row['qos_specs_id']}")
    request.world["volume_type"].update(row["id"], qos_specs_id=id)


@service.route("GET", _ONE + "/disassociate", status=202)
def disassociate(request: Request, id: str) -> None:
    _specs(request, id)
    row = types.find(request, request.param("vol_type_id") or "")
    if row["qos_specs_id"] == id:
        request.world["volume_type"].update(row["id"], qos_specs_id=None)


@service.route("GET", _ONE + "/disassociate_all", status=202)
def disassociate_all(request: Request, id: str) -> None:
    for volume_type in list_associations(request, id)["qos_associations"]:
        request.world["volume_type"].update(volume_type["id"], qos_specs_id=None)
