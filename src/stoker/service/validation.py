"""Checks a template with no cloud, and describes the parameters that it and those in it take."""

import re
from dataclasses import replace

from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.service.app import ServiceApp
from stoker.template import check, outline
from stoker.template.interfaces import Interface, interface_of

__all__ = ["Interface", "validate"]

_MISFIT = re.compile(r'there is no property "|the property ".*" is required')
"""Heat lets these pass where the type is a template: clients validate to learn what it takes."""


def validate(
    app: ServiceApp, source: Source, *, nested: bool
) -> tuple[Interface, dict[str, Value]]:
    """Returns the environment too. Raises `TemplateError` if anything is wrong."""
    mistakes = [each for each in check(source, app.catalogue) if each.severity == "error"]
    if not all(_MISFIT.match(each.message) for each in mistakes):
        raise TemplateError(mistakes)
    environment = outline(source).environment
    interface, providers = interface_of(source, app.catalogue, environment["parameters"])
    if mistakes := [each for each in mistakes if each.resource not in providers]:
        raise TemplateError(mistakes)
    for path, type in providers.items():
        if "/" not in path:
            environment["resource_registry"].setdefault(type, type)
    del environment["encrypted_param_names"]
    return interface if nested else replace(interface, nested={}), environment
