"""Binds a template's parameters: to a given value, else `parameter_defaults`, else the default."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from stoker.model.diagnostics import Diagnostic, DiagnosticKind, Position
from stoker.model.resource import StackIdentity
from stoker.model.shell import shell_option
from stoker.model.values import Unknown, Value
from stoker.template.environment import ParameterValue
from stoker.template.evaluation import FAILED
from stoker.template.issues import OverLimit, TemplateIssue, no_such, quote
from stoker.template.limits import Limits
from stoker.template.parser import Template

_AWS_REGION = "ap-southeast-1"
"""Heat returns this region on every cloud. Templates use it as a key in their mappings."""
_UNKNOWN_ARN = Unknown("the stack's ARN", is_reference=True)


@dataclass(slots=True)
class BoundParameters:
    values: dict[str, Value]
    defaulted: set[str] = field(default_factory=set)
    errors: list[Diagnostic] = field(default_factory=list)
    halted: bool = False
    arn: Value = _UNKNOWN_ARN


def pseudo_parameters(template: Template, stack: StackIdentity | None) -> dict[str, Value]:
    """Without a stack, as when checking, the values are Unknown."""
    name, id, project = (stack.name, stack.id, stack.project_id) if stack else ("", "", "")
    values = {"OS::stack_name": name, "OS::stack_id": id, "OS::project_id": project}
    if not template.version.dialect.is_hot:
        arn = stack.arn if stack else ""
        values = {"AWS::StackName": name, "AWS::StackId": arn, "AWS::Region": _AWS_REGION}
    return values if stack else {key: Unknown(key) for key in values}


def bind(
    template: Template,
    stack: StackIdentity | None,
    given: Mapping[str, Value],
    locate: Callable[[str], Position | None],
    defaults: Mapping[str, ParameterValue],
    limits: Limits,
    *,
    caller: str | None,
    allow_missing: bool,
) -> BoundParameters:
    """`caller` is the path of the resource that gives the values, and None for a root stack."""
    bound = BoundParameters(pseudo_parameters(template, stack))
    if stack:
        bound.arn = stack.arn
    for name in bound.values.keys() & defaults.keys():
        bound.values[name] = str(defaults[name].value)
    for name in given:
        if name not in template.parameters:
            issue = no_such("parameter", name, template.parameters)
            issue.with_code(DiagnosticKind.UNKNOWN_PARAMETER, name)
            bound.errors.append(issue.at(locate(name), resource=caller))
    for name, parameter in template.parameters.items():
        bound.values[name] = FAILED
        if (value := given.get(name)) is None:
            value = defaults[name].value if name in defaults else parameter.default
            if name not in defaults and value is not None:
                bound.defaulted.add(name)
        if value is None and allow_missing:
            bound.values[name] = Unknown(f"the parameter {name}")
        elif value is None:
            option = shell_option("-P", f"{name}=VALUE")
            advice = "give it one" if caller else f"give it with {option}"
            issue = TemplateIssue(f"the parameter {quote(name)} has no value", advice)
            issue.with_code(DiagnosticKind.MISSING_PARAMETER, name)
            where = locate(name) or template.locate("parameters", name)
            bound.errors.append(issue.at(where, resource=caller))
        elif not bound.halted:
            try:
                bound.values[name] = parameter.accept(value, limits)
            except TemplateIssue as issue:
                if name in bound.defaulted:
                    where = template.locate("parameters", name, "default")
                elif given.get(name) is None:
                    where = defaults[name].position or template.locate("parameters", name)
                else:
                    where = locate(name) or template.locate("parameters", name)
                bound.errors.append(issue.at(where, f"the parameter {quote(name)}", caller))
                bound.halted = isinstance(issue, OverLimit)
    return bound
