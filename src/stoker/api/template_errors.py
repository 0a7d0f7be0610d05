"""A template's mistakes in the words that Heat's clients match, with our advice after them."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value, select
from stoker.service.errors import ApiError
from stoker.service.language import read_data

_MOST_MISTAKES = 20
_INVALID = "StackValidationFailed"
_UNDECLARED = re.compile(r'(?:get_param|Ref): there is no parameter "(.*?)"')
_NO_REGION = re.compile(r"Cloud '.*' has no region '(.*)'\.")
_NESTED_OUTPUT = re.compile(r"the output '([^']*)' of (\S+) failed: (.*)", re.DOTALL)
_PHRASES = [
    (
        r'there is no version "(.*)"',
        "InvalidTemplateVersion",
        "The template version is invalid: {}",
    ),
    (r"this is not a template()", "HTTPBadRequest", "Template format version not found."),
    (r'.* has no section "(.*)"', "InvalidTemplateSection", "The template section is invalid: {}"),
    (
        r'there is no parameter "(.*)"',
        "UnknownUserParameter",
        "The Parameter ({}) was not defined in template.",
    ),
    (
        r'the parameter "(.*)" has no value',
        "UserParameterMissing",
        "The Parameter ({}) was not provided.",
    ),
    (
        r'the parameter "(.*)" is immutable',
        "ImmutableParameterModified",
        "The following parameters are immutable and may not be updated: {}",
    ),
    (r'there is no resource type "(.*)"$', _INVALID, "The Resource Type ({}) could not be found."),
    (r'there is no property "(.*)"', _INVALID, "Unknown Property {}"),
    (
        r"there is a dependency cycle: (.*)",
        "CircularDependencyException",
        "Circular Dependency Found: {}",
    ),
    (_UNDECLARED.pattern, _INVALID, "The Parameter ({}) was not provided."),
]


@contextmanager
def about(source: Source, region: str) -> Iterator[None]:
    """For the few phrases that take a look at the template."""
    try:
        yield
    except TemplateError as error:
        first = next(each for each in error.diagnostics if each.severity == "error")
        raise _in_context(first, _resources(source), region) or refusal(error) from None


def refusal(error: TemplateError) -> ApiError:
    mistakes = [each for each in error.diagnostics if each.severity == "error"] or error.diagnostics
    lines = [_line(each) for each in mistakes[:_MOST_MISTAKES]]
    if more := len(mistakes) - len(lines):
        lines.append(f"There are {more} more mistakes.")
    return ApiError(_phrase(mistakes[0])[0], "\n".join(lines))


def output_error(text: str) -> str:
    if nested := _NESTED_OUTPUT.search(text):
        name, path, cause = nested.groups()
        return f"Error in {path.rpartition('/')[2]} output {name}: {output_error(cause)}"
    if undeclared := _UNDECLARED.search(text):
        return f"The Parameter ({undeclared[1]}) was not provided."
    return text


def _phrase(mistake: Diagnostic) -> tuple[str, str]:
    for pattern, kind, phrase in _PHRASES:
        if found := re.match(pattern, mistake.message):
            return kind, phrase.format(found[1])
    return _INVALID, mistake.message


def _line(mistake: Diagnostic) -> str:
    parts = [_phrase(mistake)[1]]
    if mistake.resource:
        parts.insert(0, ".".join(f"resources.{name}" for name in mistake.resource.split("/")))
    notes = [mistake.suggestion] if " -P " not in (mistake.suggestion or "") else []
    # What was sent as JSON has become one line, which the user has never seen.
    if (at := mistake.position) and at.line > 1:
        notes.append(f"line {at.line} of {at.file.strip('()')}")
    aside = "; ".join(filter(None, notes))
    return ": ".join(parts) + (f" ({aside})" if aside else "")


def _in_context(mistake: Diagnostic, resources: dict[str, Value], region: str) -> ApiError | None:
    if absent := _NO_REGION.match(mistake.message):
        return ApiError(
            _INVALID,
            f'Cannot establish connection to Heat endpoint at region "{absent[1]}" due to "public '
            f'endpoint for orchestration service in {absent[1]} region not found"',
        )
    if undeclared := _UNDECLARED.match(mistake.message):
        properties = select(resources, [mistake.resource, "properties"])
        for name, value in properties.items() if isinstance(properties, dict) else ():
            if json.dumps(undeclared[1]) in json.dumps(value):
                where = f"resources.{mistake.resource}.properties.{name}"
                return ApiError(_INVALID, f"Property error: : {where}: : {_phrase(mistake)[1]}")
    kind, phrase = _phrase(mistake)
    for resource in resources.values() if kind.startswith("InvalidTemplate") else ():
        file = select(resource, ["properties", "template", "get_file"])
        if mistake.position and file == mistake.position.file:
            named = select(resource, ["properties", "context", "region_name"])
            return ApiError(
                _INVALID,
                "Failed validating stack template using Heat endpoint at region "
                f'"{named if isinstance(named, str) else region}" due to "ERROR: {phrase}"',
            )
    return None


def _resources(source: Source) -> dict[str, Value]:
    try:
        found = select(read_data(source.files[source.template], source.template), ["resources"])
    except TemplateError:
        return {}
    return found if isinstance(found, dict) else {}
