"""Evaluates one resource's definition, and validates the result against the resource's type."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from stoker.model.diagnostics import PropertyIssue
from stoker.model.scrub import scrub, secret_texts
from stoker.model.values import (
    Properties,
    Unknown,
    Value,
    reveal,
)
from stoker.template.definitions import Definition
from stoker.template.evaluation import FAILED, Evaluation
from stoker.template.expressions import Constant, MapOf
from stoker.template.functions.arguments import Undecided, measure, wrong_kind
from stoker.template.group_members import evaluates_members
from stoker.template.issues import TemplateIssue, suggest
from stoker.template.parser import Template, TemplateResource
from stoker.template.property_validation import (
    IssueKind,
    PropertyPath,
    PropertyValidator,
    marked_at_leaves,
    with_public_keys,
)
from stoker.template.versions import TemplateVersion


@dataclass(slots=True)
class Resolved:
    properties: Properties
    """Every key of the schema, None if unset. Only scalars and free-form maps can be Secret."""
    metadata: Value = field(default_factory=dict)
    """A map, which may be secret as a whole."""
    update_policy: Properties = field(default_factory=dict)
    deletion_policy: str = "Delete"
    external_id: Value = None


def resolve(definition: Definition, version: TemplateVersion, evaluation: Evaluation) -> Resolved:
    """Issues are recorded in `evaluation`, not raised."""
    resource, schema = definition.resource, definition.implementation.schema
    evaluation.speculative = definition.undecided
    evaluation.defines_members = evaluates_members(definition)
    resolved = Resolved({})
    if "external_id" in resource.parts:
        resolved.external_id = _external_id(resource, evaluation)
    resolved.properties = _properties(
        definition, evaluation, is_external=bool(resolved.external_id)
    )
    if "metadata" in resource.parts:
        metadata = _section(resource, "metadata", evaluation)
        resolved.metadata = {"": metadata} if isinstance(metadata, Unknown) else metadata
    if "update_policy" in resource.parts or schema.update_policy:
        policy = _section(resource, "update_policy", evaluation)
        resolved.update_policy = {} if isinstance(policy, Unknown) else policy
        if schema.update_policy:
            report = partial(_report_issue, resource, "update_policy", evaluation)
            validator = PropertyValidator(report, evaluation.bindings.limits)
            resolved.update_policy = validator.keys(resolved.update_policy, schema.update_policy)
    if "deletion_policy" in resource.parts:
        resolved.deletion_policy = _deletion_policy(resource, version, evaluation)
    return resolved


def _evaluate(resource: TemplateResource, part: str, evaluation: Evaluation) -> Value:
    return resource.parts[part].evaluate(evaluation) if part in resource.parts else None


def _section(resource: TemplateResource, part: str, evaluation: Evaluation) -> Value:
    """Evaluate one part of a resource to a map, or to Unknown."""
    value = _evaluate(resource, part, evaluation)
    try:
        measure(value, evaluation.bindings.limits)
        marked = marked_at_leaves(value)
        value = with_public_keys(marked)
        if isinstance(value, dict | Unknown):
            # Only `metadata` has keys that the user chooses, which may be secret.
            return marked if part == "metadata" else value
        if reveal(value) in (None, ""):
            return {}
        raise wrong_kind("it", "a map", reveal(value))
    except RecursionError:
        issue = TemplateIssue("it is too deeply nested", "simplify it")
        return evaluation.fail(issue, resource.locate(part), resource.dialect(part))
    except TemplateIssue as issue:
        return evaluation.fail(issue, resource.locate(part), resource.dialect(part))


def _external_id(resource: TemplateResource, evaluation: Evaluation) -> Value:
    value = _evaluate(resource, "external_id", evaluation)
    if isinstance(reveal(value), str | Unknown | None):
        return value if reveal(value) else None
    issue = wrong_kind("it", "a string", reveal(value))
    return evaluation.fail(issue, resource.locate("external_id"), "external_id")


def _deletion_policy(
    resource: TemplateResource, version: TemplateVersion, evaluation: Evaluation
) -> str:
    """An Unknown policy counts as Retain, so that nothing is deleted by accident."""
    policy = reveal(_evaluate(resource, "deletion_policy", evaluation))
    if policy is None or policy in version.deletion_policies:
        return str(policy or "Delete").title()
    if not isinstance(policy, Unknown):
        advice = suggest(policy, version.deletion_policies[:3])
        evaluation.fail(
            TemplateIssue("this is not a deletion policy", advice),
            resource.locate("deletion_policy"),
        )
    return "Retain"


def _report_issue(
    resource: TemplateResource,
    part: str,
    evaluation: Evaluation,
    path: PropertyPath,
    issue: TemplateIssue,
    kind: IssueKind,
) -> None:
    where = resource.locate(part, *path, key=kind != "value")
    if kind == "warning":
        evaluation.warn(issue.message, where, issue.suggestion)
        return
    written = resource.parts.get(part)
    if isinstance(written, MapOf) and path:
        written = written.items.get(str(path[0]))
    issue.certain = issue.certain or isinstance(written, Constant)
    inside = path[:-1] if kind == "key" else path
    evaluation.fail(issue, where, ".".join(map(str, inside)))


def _properties(definition: Definition, evaluation: Evaluation, *, is_external: bool) -> Properties:
    resource, implementation = definition.resource, definition.implementation
    schema, checking = implementation.schema, evaluation.bindings.checking
    start = len(evaluation.errors)
    given = _section(resource, "properties", evaluation)
    if (
        evaluation.errors[start:]
        and schema.unknown_properties == "allowed"
        and not schema.properties
    ):
        # Heat never evaluates the properties of a type that ignores them.
        evaluation.downgrade_errors(start)
        given = {}
    if isinstance(given, Unknown):
        current = (
            name for name, field_schema in schema.properties.items() if not field_schema.renamed_to
        )
        unknowns = {name: Undecided(given).result(name, given) for name in current}
        return dict.fromkeys(schema.properties) | unknowns
    report = partial(_report_issue, resource, "properties", evaluation)
    if implementation.template:
        _convert_for_template(given, implementation.template, report)
    validator = PropertyValidator(
        report, evaluation.bindings.limits, enforce_required=not is_external
    )
    properties = validator.keys(given, schema.properties, (), schema.unknown_properties)
    if validator.has_expiry:
        evaluation.bindings.used.is_complete = False
    if implementation.template:
        return properties
    described = schema.properties.get("description")
    if described and described.update and "description" not in given and not described.default:
        properties["description"] = resource.description
    if is_external:
        return properties
    properties = implementation.type.normalise(properties)
    # A property that was misspelt is absent, and the type would report that too.
    if not validator.has_unknown_keys and not evaluation.halted:
        errors_before = len(evaluation.errors)
        _report_type_issues(
            implementation.type.check(reveal(properties)), properties, definition, evaluation
        )
        if checking and validator.has_empty_names:
            evaluation.downgrade_errors(
                errors_before
            )  # For example, an ID that defaults to "" until the user gives one.
    if checking and schema.unknown_properties == "warning":
        evaluation.downgrade_errors(start)  # In Heat the type does nothing, so it accepts anything.
    return properties


def _convert_for_template(given: Properties, template: Template, report: "partial[None]") -> None:
    for name in given.keys() & template.parameters.keys():
        try:
            given[name] = marked_at_leaves(template.parameters[name].from_property(given[name]))
        except TemplateIssue as issue:
            report((name,), issue, "value")
            given[name] = FAILED


def _report_type_issues(
    issues: Iterable[PropertyIssue],
    properties: Properties,
    definition: Definition,
    evaluation: Evaluation,
) -> None:
    for issue in issues:
        message = issue.message
        advice = issue.suggestion or f"see `stoker types {definition.kind}`"
        secrets = secret_texts([properties])
        message, advice = scrub(message, secrets), scrub(advice, secrets)
        where = definition.locate(issue.property)
        if issue.severity == "warning":
            evaluation.warn(message, where, advice)
        else:
            evaluation.fail(TemplateIssue(message, advice), where)
