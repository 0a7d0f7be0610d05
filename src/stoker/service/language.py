"""The template versions and resource types that the service supports."""

from stoker.model.schema import Schema
from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.service.app import ServiceApp
from stoker.service.credentials import Caller
from stoker.service.errors import ApiError, missing, unsupported
from stoker.template import VERSIONS, TemplateVersion, json_parameters, read_data

__all__ = ["VERSIONS", "json_parameters", "read_data", "schema", "schemas", "version"]


def version(name: str) -> TemplateVersion:
    for candidate in VERSIONS:
        if name == candidate.name or (
            candidate.alias and name == f"{candidate.key}.{candidate.alias}"
        ):
            return candidate
    raise ApiError("NotFound", f"Template with version {name} not found")


def schemas(app: ServiceApp, caller: Caller) -> dict[str, Schema]:
    """The schemas of the types that can be created in the caller's cloud."""
    types = {name: app.catalogue.get(name) for name in app.catalogue.names()}
    return {
        name: type.schema
        for name, type in types.items()
        if type and type.schema.status != "hidden" and app.catalogue.is_built(name)
        if type.service is None or app.offers(caller, type.service)
    }


def schema(app: ServiceApp, name: str) -> Schema:
    if name == PROVIDER_TEMPLATE or (type := app.catalogue.get(name)) is None:
        raise missing("Resource Type", name)
    if type.schema.status == "hidden":
        raise unsupported(name)
    return type.schema
