"""One resource's definition, evaluated and fitted to its type."""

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
    Place,
    PropertyValidator,
    marked_at_leaves,
    with_public_keys,
)
from stoker.template.versions import TemplateVersion


@dataclass(slots=True)
class Resolved:
    properties: Properties
    """Every key of the schema, None if unset. Secret marks are on scalars and free-form maps."""
    metadata: Value = field(default_factory=dict)
    """A map, which may be secret as a whole."""
    update_policy: Properties = field(default_factory=dict)
    deletion_policy: str = "Delete"
    external_id: Value = None


def resolve(definition: Definition, version: TemplateVersion, run: Evaluation) -> Resolved:
    """Mistakes go to `run`."""
    resource, schema = definition.resource, definition.implementation.schema
    run.doubtful = definition.undecided
    run.defines_members = evaluates_members(definition)
    resolved = Resolved({})
    if "external_id" in resource.parts:
        resolved.external_id = _external_id(resource, run)
    resolved.properties = _properties(definition, run, is_external=bool(resolved.external_id))
    if "metadata" in resource.parts:
        metadata = _section(resource, "metadata", run)
        resolved.metadata = {"": metadata} if isinstance(metadata, Unknown) else metadata
    if "update_policy" in resource.parts or schema.update_policy:
        policy = _section(resource, "update_policy", run)
        resolved.update_policy = {} if isinstance(policy, Unknown) else policy
        if schema.update_policy:
            complain = partial(_complain, resource, "update_policy", run)
            conformer = PropertyValidator(complain, run.bindings.limits)
            resolved.update_policy = conformer.keys(resolved.update_policy, schema.update_policy)
    if "deletion_policy" in resource.parts:
        resolved.deletion_policy = _deletion_policy(resource, version, run)
    return resolved


def _evaluate(resource: TemplateResource, part: str, run: Evaluation) -> Value:
    return resource.parts[part].evaluate(run) if part in resource.parts else None


def _section(resource: TemplateResource, part: str, run: Evaluation) -> Value:
    """A map or an Unknown."""
    value = _evaluate(resource, part, run)
    try:
        measure(value, run.bindings.limits)
        marked = marked_at_leaves(value)
        value = with_public_keys(marked)
        if isinstance(value, dict | Unknown):
            # Only in `metadata` are the keys the user's own.
            return marked if part == "metadata" else value
        if reveal(value) in (None, ""):
            return {}
        raise wrong_kind("it", "a map", reveal(value))
    except RecursionError:
        mistake = TemplateIssue("it is too deeply nested", "simplify it")
        return run.fail(mistake, resource.locate(part), resource.dialect(part))
    except TemplateIssue as mistake:
        return run.fail(mistake, resource.locate(part), resource.dialect(part))


def _external_id(resource: TemplateResource, run: Evaluation) -> Value:
    value = _evaluate(resource, "external_id", run)
    if isinstance(reveal(value), str | Unknown | None):
        return value if reveal(value) else None
    mistake = wrong_kind("it", "a string", reveal(value))
    return run.fail(mistake, resource.locate("external_id"), "external_id")


def _deletion_policy(resource: TemplateResource, version: TemplateVersion, run: Evaluation) -> str:
    """While it is Unknown, the resource is taken to be one that must be kept."""
    policy = reveal(_evaluate(resource, "deletion_policy", run))
    if policy is None or policy in version.deletion_policies:
        return str(policy or "Delete").title()
    if not isinstance(policy, Unknown):
        advice = suggest(policy, version.deletion_policies[:3])
        run.fail(
            TemplateIssue("this is not a deletion policy", advice),
            resource.locate("deletion_policy"),
        )
    return "Retain"


def _complain(
    resource: TemplateResource,
    part: str,
    run: Evaluation,
    place: Place,
    mistake: TemplateIssue,
    about: IssueKind,
) -> None:
    where = resource.locate(part, *place, key=about != "value")
    if about == "warning":
        run.warn(mistake.message, where, mistake.suggestion)
        return
    written = resource.parts.get(part)
    if isinstance(written, MapOf) and place:
        written = written.items.get(str(place[0]))
    mistake.certain = mistake.certain or isinstance(written, Constant)
    inside = place[:-1] if about == "key" else place
    run.fail(mistake, where, ".".join(map(str, inside)))


def _properties(definition: Definition, run: Evaluation, *, is_external: bool) -> Properties:
    resource, implementation = definition.resource, definition.implementation
    schema, checking = implementation.schema, run.bindings.checking
    start = len(run.errors)
    given = _section(resource, "properties", run)
    if run.errors[start:] and schema.unknown_properties == "allowed" and not schema.properties:
        # Heat never evaluates the properties of a type that ignores them.
        run.soften(start)
        given = {}
    if isinstance(given, Unknown):
        current = (name for name, each in schema.properties.items() if not each.renamed_to)
        unknowns = {name: Undecided(given).result(name, given) for name in current}
        return dict.fromkeys(schema.properties) | unknowns
    complain = partial(_complain, resource, "properties", run)
    if implementation.template:
        _convert_for_template(given, implementation.template, complain)
    conformer = PropertyValidator(complain, run.bindings.limits, demands=not is_external)
    properties = conformer.keys(given, schema.properties, (), schema.unknown_properties)
    if implementation.template:
        return properties
    described = schema.properties.get("description")
    if described and described.update and "description" not in given and not described.default:
        properties["description"] = resource.description
    if is_external:
        return properties
    properties = implementation.type.normalise(properties)
    # A property that was misspelt is absent, and the type would report that too.
    if not conformer.met_strangers and not run.halted:
        judged = len(run.errors)
        _relay(implementation.type.check(reveal(properties)), properties, definition, run)
        if checking and conformer.met_empty_names:
            run.soften(judged)  # Such as an ID that defaults to "" until the user gives one.
    if checking and schema.unknown_properties == "warning":
        run.soften(start)  # In Heat the type does nothing, and so takes anything.
    return properties


def _convert_for_template(given: Properties, template: Template, complain: "partial[None]") -> None:
    for name in given.keys() & template.parameters.keys():
        try:
            given[name] = marked_at_leaves(template.parameters[name].from_property(given[name]))
        except TemplateIssue as mistake:
            complain((name,), mistake, "value")
            given[name] = FAILED


def _relay(
    remarks: Iterable[PropertyIssue],
    properties: Properties,
    definition: Definition,
    run: Evaluation,
) -> None:
    for remark in remarks:
        message = remark.message
        advice = remark.suggestion or f"see `stoker types {definition.kind}`"
        secrets = secret_texts([properties])
        message, advice = scrub(message, secrets), scrub(advice, secrets)
        where = definition.locate(remark.property)
        if remark.severity == "warning":
            run.warn(message, where, advice)
        else:
            run.fail(TemplateIssue(message, advice), where)
