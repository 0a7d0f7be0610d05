"""The template versions and resource types that the service supports."""

import json
from fnmatch import fnmatchcase

from stoker.model.schema import Schema
from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.model.stack import Source
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError, missing, unsupported
from stoker.template import VERSIONS, TemplateVersion, json_parameters, read_data
from stoker.template.interfaces import schema_of

__all__ = ["VERSIONS", "json_parameters", "read_data", "schema", "schemas", "version"]


def version(name: str) -> TemplateVersion:
    for candidate in VERSIONS:
        if name == candidate.name or (
            candidate.alias and name == f"{candidate.key}.{candidate.alias}"
        ):
            return candidate
    raise ApiError("NotFound", f"Template with version {name} not found")


def schemas(app: ServiceApp, caller: Caller) -> dict[str, Schema]:
    """The schemas of the types that the caller can create in the cloud."""
    types = {name: app.catalogue.get(name) for name in app.catalogue.names()}
    found = {
        name: type.schema
        for name, type in types.items()
        if type and type.schema.status != "hidden" and app.catalogue.is_built(name)
        if type.service is None or app.offers(caller, type.service)
    }
    found |= {name: mapped for name in _global_names(app) if (mapped := _global_schema(app, name))}
    return {name: schema for name, schema in found.items() if _may_use(app, caller, name)}


def schema(app: ServiceApp, caller: Caller, name: str) -> Schema:
    if not _may_use(app, caller, name):
        raise ApiError("Forbidden", f"You are not authorized to use {name}.")
    if mapped := _global_schema(app, name):
        return mapped
    if name == PROVIDER_TEMPLATE or (type := app.catalogue.get(name)) is None:
        raise missing("Resource Type", name)
    if type.schema.status == "hidden":
        raise unsupported(name)
    return type.schema


def _may_use(app: ServiceApp, caller: Caller, name: str) -> bool:
    return not any(fnmatchcase(name, each) for each in app.settings.forbidden_types(caller.roles))


def _global_names(app: ServiceApp) -> list[str]:
    environment = app.settings.global_environment
    names = environment.types.registry if environment and environment.types else ()
    return [name for name in names if not name.endswith("*")]


def _global_schema(app: ServiceApp, name: str) -> Schema | None:
    if app.settings.global_environment is None or name not in _global_names(app):
        return None
    template = {"heat_template_version": "wallaby", "resources": {"one": {"type": name}}}
    source = Source("(template)", {"(template)": json.dumps(template)})
    return schema_of(app.settings.global_environment.added_to(source), app.catalogue, "one")
