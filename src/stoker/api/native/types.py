"""The resource types: their names, their schemas, and a starter template for each."""

import fnmatch
from collections.abc import Mapping

from stoker.api.http import UserCall
from stoker.api.native.templates import camel, constraint_keys
from stoker.api.routing import PROJECT, Routes
from stoker.model.schema import Attribute, Property, Schema
from stoker.model.values import Value
from stoker.service import language
from stoker.service.errors import ApiError, bad_request

routes = Routes()

_TYPES = f"{PROJECT}/resource_types"
_STATUSES = ("SUPPORTED", "DEPRECATED", "UNSUPPORTED", "HIDDEN", "UNKNOWN")
_SHOW = {"show": Attribute("map", "All that the cloud says of it.")}
_PARAMETER_TYPES = {
    "integer": "number",
    "list": "comma_delimited_list",
    "map": "json",
    "any": "json",
}


@routes.on("GET", _TYPES)
def index(call: UserCall) -> Value:
    query = call.request.query
    status = query.get("support_status")
    if status and status not in _STATUSES:
        raise ApiError("Invalid", f"Invalid support status and should be one of {_STATUSES}")
    pattern = _as_glob(query.get("name") or "")
    chosen = {
        name: schema
        for name, schema in language.schemas(call.app, call.caller).items()
        if fnmatch.fnmatchcase(name, pattern) and status in (None, schema.status.upper())
    }
    if query.flag("with_description"):
        described = [{"resource_type": k, "description": v.description} for k, v in chosen.items()]
        return {"resource_types": described}
    return {"resource_types": list(chosen)}


def _as_glob(expression: str) -> str:
    """Heat takes a regular expression. Only this subset is safe from runaway backtracking."""
    if len(expression) > 100 or set(expression.replace(".*", "")) & set("\\|()*+?{}"):
        raise bad_request("The name may have 100 characters, and use only . .* [...] ^ and $")
    glob = expression.removeprefix("^").replace(".*", "*").replace(".", "?").replace("[^", "[!")
    return glob[:-1] if glob.endswith("$") else f"{glob}*"


@routes.on("GET", _TYPES + "/{name}")
def show(call: UserCall, name: str) -> Value:
    schema = language.schema(call.app, call.caller, name)
    attributes = {
        key: {
            "description": attribute.description,
            **({"type": attribute.type} if attribute.type != "any" else {}),
        }
        for key, attribute in {**schema.attributes, **_SHOW}.items()
    }
    support = {
        "status": schema.status.upper(),
        "message": schema.successor and f"Use {schema.successor} instead.",
        "version": None,
        "previous_status": None,
    }
    described = call.request.query.flag("with_description")
    return {
        "resource_type": name,
        "properties": _properties(schema.properties),
        "attributes": attributes,
        "support_status": support,
        **({"description": schema.description} if described else {}),
    }


@routes.on("GET", _TYPES + "/{name}/template")
def starter_template(call: UserCall, name: str) -> Value:
    dialect = (call.request.query.get("template_type") or "cfn").lower()
    if dialect not in ("cfn", "hot"):
        raise bad_request("Template type is not supported: valid types are cfn and hot.")
    write = _hot if dialect == "hot" else _cfn
    return write(name.rpartition("::")[2], name, language.schema(call.app, call.caller, name))


def _current(properties: Mapping[str, Property]) -> dict[str, Property]:
    return {name: each for name, each in properties.items() if not each.renamed_to}


def _properties(properties: Mapping[str, Property]) -> dict[str, Value]:
    return {name: _property(each) for name, each in _current(properties).items()}


def _property(schema: Property) -> dict[str, Value]:
    inner = {"*": schema.items} if schema.items else schema.keys
    optional = {
        "description": schema.description or None,
        "default": schema.default,
        "schema": _properties(inner) if inner else None,
        "constraints": list(schema.constraints) or None,
    }
    return {
        "type": schema.type,
        **{key: value for key, value in optional.items() if value is not None},
        "required": schema.required,
        "update_allowed": schema.update,
        "immutable": schema.immutable,
    }


def _parameter(schema: Property) -> dict[str, Value]:
    default = {} if schema.default is None else {"default": schema.default}
    of_maps = schema.items is not None and schema.items.type == "map"
    type = "json" if of_maps else _PARAMETER_TYPES.get(schema.type, schema.type)
    return {"type": type, "description": schema.description, **default}


def _hot(resource: str, type: str, schema: Schema) -> dict[str, Value]:
    properties = _current(schema.properties)
    outputs = {
        name: {"value": {"get_attr": [resource, name]}, "description": each.description}
        for name, each in {**schema.attributes, **_SHOW}.items()
    }
    return {
        "heat_template_version": "2016-10-14",
        "description": f"Initial template of {resource}",
        "parameters": {
            name: _parameter(each) | ({"constraints": each.constraints} if each.constraints else {})
            for name, each in properties.items()
        },
        "resources": {
            resource: {
                "type": type,
                "properties": {name: {"get_param": name} for name in properties},
            }
        },
        "outputs": {**outputs, "OS::stack_id": {"value": {"get_resource": resource}}},
    }


def _cfn(resource: str, type: str, schema: Schema) -> dict[str, Value]:
    properties, parameters = _current(schema.properties), {}
    for name, each in properties.items():
        fields = {camel(key): value for key, value in _parameter(each).items()}
        parameters[name] = (
            fields | {"Type": camel(fields["Type"])} | constraint_keys(each.constraints)
        )
        parameters[name].pop("CustomConstraint", None)
    outputs = {
        name: {"Value": {"Fn::GetAtt": [resource, name]}, "Description": each.description}
        for name, each in {**schema.attributes, **_SHOW}.items()
    }
    return {
        "HeatTemplateFormatVersion": "2012-12-12",
        "Description": f"Initial template of {resource}",
        "Parameters": parameters,
        "Resources": {
            resource: {"Type": type, "Properties": {name: {"Ref": name} for name in properties}}
        },
        "Outputs": {**outputs, "OS::stack_id": {"Value": {"Ref": resource}}},
    }
