"""Functions that read something: a parameter, a resource, a file, a mapping or a condition."""

import math
from collections.abc import Sequence

from stoker.model.diagnostics import DiagnosticKind
from stoker.model.errors import StokerError
from stoker.model.schema import Schema
from stoker.model.values import Secret, Unknown, Value, has_secret, reveal
from stoker.template.document import Mark
from stoker.template.evaluation import Evaluation
from stoker.template.functions.arguments import (
    conceal,
    known,
    mapping,
    misuse,
    positional,
    text,
)
from stoker.template.issues import SiblingIssue, TemplateIssue, kind_of, no_such, quote, suggest
from stoker.template.scripts import script_problem


def _name(value: Value, subject: str) -> str:
    return value if isinstance(value, str) else text(reveal(value), subject)


def _follow(
    value: Value,
    path: Sequence[Value],
    evaluation: Evaluation,
    mark: Mark,
    *,
    start: str,
    in_param: bool,
    attribute: str | None = None,
) -> Value:
    """Follow a path into a value. A missing path warns and gives Heat's empty value, as templates
    expect.
    """
    secret = False
    for count, marked_step in enumerate(path):
        secret = secret or isinstance(value, Secret) or isinstance(marked_step, Secret)
        while isinstance(value, Secret):
            value = value.value
        if isinstance(value, Unknown):
            return Unknown(".".join([value.source, *map(str, path[count:])]))
        step = known(reveal(marked_step))
        try:
            if in_param and isinstance(step, str) and isinstance(value, list | str):
                step = int(step)
            value = value[step]
        except (LookupError, TypeError, ValueError):
            reached = ".".join([start, *map(str, path[:count])])
            outcome = "an empty string" if in_param else "null"
            evaluation.warn(
                f"{reached} has no {quote(marked_step)}, so the result is {outcome}",
                mark,
                "check the path" if secret else _nearest_step(value, step),
                dead_end=attribute,
            )
            return "" if in_param else None
    return conceal(value) if secret else value


def _nearest_step(value: Value, step: Value) -> str | None:
    if isinstance(value, dict):
        return suggest(step, value) or "the map is empty"
    if isinstance(value, list):
        return f"use an unquoted index from 0 to {len(value) - 1}" if value else "the list is empty"
    return f"it is {kind_of(value)}, so end the path there"


def _parameter(name: Value, evaluation: Evaluation) -> Value:
    parameters = evaluation.bindings.parameters
    try:
        return evaluation.bindings.parameter(_name(name, "the parameter's name"))
    except KeyError:
        advice = "declare it under parameters"
        if reveal(name) in evaluation.bindings.declared:
            advice = "it is a resource, so use get_resource or get_attr"
        issue = no_such("parameter", name, parameters, advice)
        raise issue.with_code(DiagnosticKind.UNDECLARED_PARAMETER, name) from None


def get_param(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    if isinstance(arguments, Secret) and isinstance(arguments.value, list):
        arguments = list(map(conceal, arguments.value))
    if isinstance(arguments, str | Secret):
        return _parameter(arguments, evaluation)
    name, *path = positional(arguments, "NAME or [NAME, KEY, ...]", 1, math.inf)
    return _follow(
        _parameter(name, evaluation),
        path,
        evaluation,
        mark,
        start=f"the parameter {name}",
        in_param=True,
    )


def ref_parameter(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    name, bindings = _name(arguments, "the name"), evaluation.bindings
    if name not in bindings.parameters:
        choices = [*bindings.parameters, *bindings.declared]
        raise no_such("parameter or resource", arguments, choices, "declare it")
    return bindings.parameter(name)


def _resource(name: Value, evaluation: Evaluation) -> tuple[str, Schema]:
    bare = _name(name, "the resource's name")
    if bare not in evaluation.bindings.schemas:
        if isinstance(name, Secret):
            raise TemplateIssue("a hidden value names no resource", "correct the hidden parameter")
        raise evaluation.bindings.missing_resource(bare)
    return bare, evaluation.bindings.schemas[bare]


def _sibling_issue(error: StokerError) -> TemplateIssue:
    return SiblingIssue(error.message, error.hint)


def get_resource(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    if isinstance(arguments, list | dict):
        raise misuse("the resource's name alone")
    try:
        return evaluation.siblings.reference(_resource(arguments, evaluation)[0])
    except StokerError as error:
        raise _sibling_issue(error) from error


def get_attr(
    arguments: Value,
    evaluation: Evaluation,
    mark: Mark,
    *,
    least: int = 1,
    most: float = math.inf,
    passes_path: bool = True,
) -> Value:
    """In the oldest versions the path is not passed to the resource, which matters for groups."""
    form = "[RESOURCE, ATTRIBUTE, KEY, ...]" if most > 2 else "[RESOURCE, ATTRIBUTE]"
    given, *rest = positional(arguments, form, least, most)
    name, schema = _resource(given, evaluation)
    try:
        if not rest or (rest[0] is None and least == 1):
            return evaluation.siblings.attributes(name)
        attribute, path = _name(rest[0], "the attribute's name"), rest[1:]
        if not has_attribute(schema, attribute):
            choices = [*schema.attributes, "show"]
            issue = no_such(f"attribute of {quote(name)} named", rest[0], choices)
            of_template = all(output.type == "output" for output in schema.attributes.values())
            raise issue.latent() if of_template else issue
        if passes_path:
            value, remaining = evaluation.siblings.attribute(
                name, attribute, [known(reveal(step)) for step in path]
            )
            taken = len(path) - len(remaining)
            if taken > 0 and isinstance(value, list) and value.count(None) == len(value) > 0:
                message = f"no member of {quote(name)} has a value at this path"
                evaluation.warn(message, mark, "check the path")
            path = path[taken:] if taken >= 0 else list(remaining)
        else:
            value, remaining = evaluation.siblings.attribute(name, attribute, ())
            path = [*remaining, *path]
    except StokerError as error:
        raise _sibling_issue(error) from error
    if attribute in schema.attributes and schema.attributes[attribute].secret:
        value = value if value is None or has_secret(value) else conceal(value)
    if not path or (value is None and schema.unknown_properties == "allowed"):
        return value
    # Templates often try keys that only some nested templates put in their outputs.
    declared = schema.attributes.get(attribute)
    fixed = attribute if declared and declared.type != "output" else None
    start = f"{name}.{attribute}"
    return _follow(value, path, evaluation, mark, start=start, in_param=False, attribute=fixed)


def has_attribute(schema: Schema, name: str) -> bool:
    """Whether `get_attr` may read this attribute.

    `resource.NAME` reads from a nested stack, and the stack's type checks the name. A retired type
    that accepts any property, as it does in Heat, also has any attribute.
    """
    return (
        name in schema.attributes
        or schema.any_attribute
        or schema.unknown_properties == "warning"
        or name == "show"
        or name.startswith("resource.")
    )


def get_file(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    if isinstance(arguments, Secret):
        raise TemplateIssue("the file's name is hidden", "write the name in the template")
    content = evaluation.bindings.read_file(text(arguments, "the file's name"))
    if problem := script_problem(content):
        evaluation.warn(
            f"{arguments} {problem}", mark, "save it as UTF-8, with no BOM and LF line ends"
        )
    return content


def resource_facade(
    arguments: Value,
    evaluation: Evaluation,
    mark: Mark,
    *,
    names: Sequence[str] = ("metadata", "deletion_policy", "update_policy"),
) -> Value:
    if known(arguments) not in names:
        raise no_such("part of a resource named", arguments, names)
    facade = known(evaluation.bindings.facade)
    if facade is None:
        raise TemplateIssue(
            "this stack has no parent resource", "use this template as a resource's type"
        )
    return list(facade.values())[names.index(arguments)]


def find_in_map(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    value: Value = evaluation.bindings.mappings
    keys = positional(arguments, "[MAPPING, KEY, KEY]", 3)
    for subject, marked in zip(("mapping", "key", "key"), keys, strict=True):
        key = known(reveal(marked))
        if isinstance(value, list) and isinstance(key, int):
            value = {str(index): item for index, item in enumerate(value)}
        choices = mapping(value, "what the key is looked up in")
        if isinstance(key, dict | list) or str(key) not in choices:
            advice = "add it" if has_secret(keys) else suggest(key, choices) or "add it to Mappings"
            raise TemplateIssue(f"there is no {subject} {quote(marked)}", advice)
        value = choices[str(key)]
    return conceal(value) if has_secret(keys) else value


def availability_zones(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    return evaluation.bindings.zones


def negation(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    return not known(evaluation.truth(arguments))


def cfn_negation(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    return negation(positional(arguments, "[CONDITION]", 1)[0], evaluation, mark)


def and_or(arguments: Value, evaluation: Evaluation, mark: Mark, *, decisive: bool) -> Value:
    """One true condition decides `or`, and one false decides `and`, even if others are Unknown."""
    undecided = None
    for condition in positional(arguments, "[CONDITION, CONDITION, ...]", 2, math.inf):
        truth = evaluation.truth(condition)
        if truth is decisive:
            return decisive
        if isinstance(truth, Unknown):
            undecided = undecided or truth
    known(undecided)
    return not decisive
