"""Words template errors as Heat does, because clients match the text. Our advice follows."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from stoker.model.diagnostics import Diagnostic, DiagnosticKind
from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value, select
from stoker.service.errors import ApiError
from stoker.service.language import read_data

_MAX_ERRORS = 20
_MAX_NAME_LENGTH = 1000
_INVALID = "StackValidationFailed"
_NOT_PROVIDED = "The Parameter ({}) was not provided."
_HEAT_ERRORS = {
    DiagnosticKind.UNKNOWN_VERSION: (
        "InvalidTemplateVersion",
        "The template version is invalid: {}",
    ),
    DiagnosticKind.NOT_A_TEMPLATE: ("HTTPBadRequest", "Template format version not found."),
    DiagnosticKind.UNKNOWN_SECTION: (
        "InvalidTemplateSection",
        "The template section is invalid: {}",
    ),
    DiagnosticKind.UNKNOWN_PARAMETER: (
        "UnknownUserParameter",
        "The Parameter ({}) was not defined in template.",
    ),
    DiagnosticKind.MISSING_PARAMETER: ("UserParameterMissing", _NOT_PROVIDED),
    DiagnosticKind.UNDECLARED_PARAMETER: (_INVALID, _NOT_PROVIDED),
    DiagnosticKind.IMMUTABLE_PARAMETER: (
        "ImmutableParameterModified",
        "The following parameters are immutable and may not be updated: {}",
    ),
    DiagnosticKind.UNKNOWN_TYPE: (_INVALID, "The Resource Type ({}) could not be found."),
    DiagnosticKind.FORBIDDEN_TYPE: ("Forbidden", "You are not authorized to use {}."),
    DiagnosticKind.UNKNOWN_PROPERTY: (_INVALID, "Unknown Property {}"),
    DiagnosticKind.DEPENDENCY_CYCLE: (
        "CircularDependencyException",
        "Circular Dependency Found: {}",
    ),
}
"""Heat's error type and message for each kind of issue. Other issues keep our own message."""

# A failed output is stored as text alone, so its cause has to be read from that text.
_STORED_UNDECLARED = re.compile(r'(?:get_param|Ref): there is no parameter "(.*?)"')
_STORED_NESTED = re.compile(r"the output '([^']*)' of (\S+) failed: (.*)", re.DOTALL)


@contextmanager
def translated(source: Source, region: str) -> Iterator[None]:
    """Turn a `TemplateError` into an `ApiError`. A few of Heat's messages need the template."""
    try:
        yield
    except TemplateError as error:
        first = next(each for each in error.diagnostics if each.severity == "error")
        raise _with_template(first, _resources(source), region) or as_api_error(error) from None


def as_api_error(error: TemplateError) -> ApiError:
    errors = [each for each in error.diagnostics if each.severity == "error"] or error.diagnostics
    lines = [_line(diagnostic) for diagnostic in errors[:_MAX_ERRORS]]
    if more := len(errors) - len(lines):
        lines.append(f"There are {more} more mistakes.")
    return ApiError(_heat_error(errors[0])[0], "\n".join(lines))


def output_error(stored: str) -> str:
    """Heat's message for the stored error of an output."""
    if nested := _STORED_NESTED.search(stored):
        name, path, cause = nested.groups()
        return f"Error in {path.rpartition('/')[2]} output {name}: {output_error(cause)}"
    if undeclared := _STORED_UNDECLARED.search(stored):
        return _NOT_PROVIDED.format(undeclared[1])
    return stored


def _heat_error(diagnostic: Diagnostic) -> tuple[str, str]:
    """The error type and the message."""
    if (code := diagnostic.code) and code.kind in _HEAT_ERRORS:
        error_type, message = _HEAT_ERRORS[code.kind]
        return error_type, message.format(code.name[:_MAX_NAME_LENGTH])
    return _INVALID, diagnostic.message


def _line(diagnostic: Diagnostic) -> str:
    parts = [_heat_error(diagnostic)[1]]
    if diagnostic.resource:
        parts.insert(0, ".".join(f"resources.{name}" for name in diagnostic.resource.split("/")))
    # For a root stack, the suggestion names a command-line option.
    is_for_cli = diagnostic.is_kind(DiagnosticKind.MISSING_PARAMETER) and not diagnostic.resource
    notes = [] if is_for_cli else [diagnostic.suggestion]
    # A template sent as JSON is stored as one line, so line 1 would mean nothing to the user.
    if (position := diagnostic.position) and position.line > 1:
        notes.append(f"line {position.line} of {position.file.strip('()')}")
    aside = "; ".join(filter(None, notes))
    return ": ".join(parts) + (f" ({aside})" if aside else "")


def _with_template(
    diagnostic: Diagnostic, resources: dict[str, Value], region: str
) -> ApiError | None:
    """Heat's special message for an error in a property or a remote stack, if it has one."""
    if (code := diagnostic.code) is None:
        return None
    message = _heat_error(diagnostic)[1]
    if code.kind is DiagnosticKind.UNKNOWN_REGION:
        return ApiError(
            _INVALID,
            f'Cannot establish connection to Heat endpoint at region "{code.name}" due to "public '
            f'endpoint for orchestration service in {code.name} region not found"',
        )
    if code.kind is DiagnosticKind.UNDECLARED_PARAMETER:
        properties = select(resources, [diagnostic.resource, "properties"])
        for name, value in properties.items() if isinstance(properties, dict) else ():
            if json.dumps(code.name) in json.dumps(value):
                where = f"resources.{diagnostic.resource}.properties.{name}"
                return ApiError(_INVALID, f"Property error: : {where}: : {message}")
    if code.kind in (DiagnosticKind.UNKNOWN_VERSION, DiagnosticKind.UNKNOWN_SECTION):
        for resource in resources.values():
            file = select(resource, ["properties", "template", "get_file"])
            if diagnostic.position and file == diagnostic.position.file:
                remote = select(resource, ["properties", "context", "region_name"])
                return ApiError(
                    _INVALID,
                    "Failed validating stack template using Heat endpoint at region "
                    f'"{remote if isinstance(remote, str) else region}" due to "ERROR: {message}"',
                )
    return None


def _resources(source: Source) -> dict[str, Value]:
    try:
        template = read_data(source.files[source.template], source.template)
    except TemplateError:
        return {}
    resources = select(template, ["resources"])
    return resources if isinstance(resources, dict) else {}
