"""Checks a template without a cloud, and describes its parameters and its nested templates'."""

from dataclasses import replace

from stoker.model.diagnostics import DiagnosticKind
from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.service.app import ServiceApp
from stoker.template import check, outline
from stoker.template.interfaces import Interface, interface_of

__all__ = ["Interface", "validate"]

_PROPERTY_MISMATCHES = (DiagnosticKind.UNKNOWN_PROPERTY, DiagnosticKind.MISSING_PROPERTY)
"""Heat allows these if the type is a template, since clients validate to learn its parameters."""


def validate(
    app: ServiceApp, source: Source, *, nested: bool
) -> tuple[Interface, dict[str, Value]]:
    """Returns the interface and the merged environment. Raises `TemplateError` on any error."""
    errors = [each for each in check(source, app.catalogue) if each.severity == "error"]
    if not all(each.is_kind(*_PROPERTY_MISMATCHES) for each in errors):
        raise TemplateError(errors)
    environment = outline(source).environment
    interface, providers = interface_of(source, app.catalogue, environment["parameters"])
    if errors := [each for each in errors if each.resource not in providers]:
        raise TemplateError(errors)
    for path, type in providers.items():
        if "/" not in path:
            environment["resource_registry"].setdefault(type, type)
    del environment["encrypted_param_names"]
    return interface if nested else replace(interface, nested={}), environment
