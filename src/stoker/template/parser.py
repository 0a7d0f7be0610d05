"""Parses and compiles one template file, as far as is possible without parameter values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from stoker.model.diagnostics import Diagnostic, DiagnosticKind, Position
from stoker.model.errors import TemplateError
from stoker.model.values import Value
from stoker.template.document import KeyPath, Map, YamlDocument, plain
from stoker.template.document_validator import DocumentValidator
from stoker.template.evaluation import FAILED, Expression
from stoker.template.expressions import Compiler, Condition, Constant, ResourceReference, or_null
from stoker.template.issues import TemplateIssue, kind_of, no_such, quote, suggest
from stoker.template.parameters import Parameter, check_groups, read_parameter
from stoker.template.versions import VERSIONS, TemplateDialect, TemplateVersion

VERSION_KEYS = list(dict.fromkeys(version.key for version in reversed(VERSIONS)))

_EVALUATED_PARTS = ("properties", "metadata", "update_policy", "deletion_policy", "external_id")


@dataclass(slots=True, eq=False)
class TemplateResource:
    """A resource as a template writes it, or as a group generates it."""

    name: str
    type: str | None
    """None if the type is missing, which has already been reported."""
    document: YamlDocument
    path: KeyPath
    dialect: TemplateDialect
    parts: Mapping[str, Expression]
    """The properties, metadata and other parts, keyed by their HOT names."""
    depends_on: Sequence[Value] = ()
    references: Sequence[ResourceReference] = ()
    condition: Condition | None = None
    description: str | None = None
    is_conditional: bool = False
    """Whether the resource, or any value in it, depends on a condition."""

    def locate(self, part: str = "", *inside: str | int, key: bool = False) -> Position:
        if not part:
            return self.document.locate(self.path, key=True)
        return self.document.locate([*self.path, self.dialect(part), *inside], key=key)


@dataclass(slots=True, eq=False)
class Output:
    value: Expression
    description: str = ""
    condition: Condition | None = None


@dataclass(slots=True, eq=False)
class Template:
    document: YamlDocument
    version: TemplateVersion
    description: str = ""
    parameters: dict[str, Parameter] = field(default_factory=dict)
    parameter_groups: list[Value] = field(default_factory=list)
    mappings: Mapping[str, Value] = field(default_factory=dict)
    conditions: dict[str, Expression] = field(default_factory=dict)
    resources: dict[str, TemplateResource] = field(default_factory=dict)
    outputs: dict[str, Output] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def json_parameters(self) -> set[str]:
        return {name for name, parameter in self.parameters.items() if parameter.type == "json"}

    def locate(self, section: str, name: str, part: str = "") -> Position:
        dialect = self.version.dialect
        path = [dialect(section), name, *([dialect(part)] if part else [])]
        return self.document.locate(path, key=not part)


def is_template(document: YamlDocument) -> bool:
    return isinstance(document.root, dict) and any(key in document.root for key in VERSION_KEYS)


def parse_template(document: YamlDocument) -> Template:
    """Raises only if the file is not a template. Other issues go to `diagnostics`."""
    validator = DocumentValidator(document)
    version = _version(validator)
    root, dialect = document.root, version.dialect
    _check_keys(root, (), "section", "sections", version, validator)

    def section(name: str) -> Mapping[str, Value]:
        key = dialect(name)
        return validator.as_map(root.get(key), [key], key) if key in version.sections else {}

    template = Template(document, version, str(root.get(dialect("description")) or ""))
    template.diagnostics = validator.diagnostics
    template.mappings = plain(section("mappings"))
    for name, data in section("parameters").items():
        template.parameters[name] = read_parameter(name, data, version, validator)
    if groups := root.get("parameter_groups"):
        check_groups(groups, template.parameters, validator)
        template.parameter_groups = plain(groups)
    resources = section("resources")
    compiler, keys = Compiler(version, resources), frozenset(version.resource_keys)
    for name, data in section("conditions").items():
        template.conditions[name] = compiler.test(data)
    parts = {dialect(part): part for part in _EVALUATED_PARTS if dialect(part) in keys}
    for name, data in resources.items():
        if not isinstance(data, dict) or not keys.issuperset(data):
            path = (dialect("resources"), name)
            data = validator.as_map(data, path, f"the resource {quote(name)}") or data
            if isinstance(data, dict):
                _check_keys(data, path, "resource setting", "resource_keys", version, validator)
        template.resources[name] = _resource(name, data, version, parts, compiler, validator)
    for name, data in section("outputs").items():
        template.outputs[name] = _output(name, data, version, compiler, validator)
    return template


def _version(validator: DocumentValidator) -> TemplateVersion:
    document = validator.document
    root = document.root
    if not is_template(document):
        advice = f"begin it with `heat_template_version: {VERSIONS[-1].date}`"
        problem = "is empty" if root is None else f"holds {kind_of(root)}"
        if isinstance(root, dict):
            problem = "names no version"
            if "resource_registry" in root or "parameter_defaults" in root:
                advice = "it looks like an environment, which is given with -e"
        issue = TemplateIssue(f"this is not a template: the file {problem}", advice).with_code(
            DiagnosticKind.NOT_A_TEMPLATE
        )
        raise TemplateError([issue.at(Position(document.file, 1))])
    key, *others = [key for key in VERSION_KEYS if key in root]
    for other in others:
        validator.error([other], TemplateIssue(f"{key} is given too", "keep one of them"), key=True)
    choices = [version for version in VERSIONS if version.key == key]
    written = str(root[key])
    for version in choices:
        if written in (version.date, version.alias):
            return version
    if choices[0].dialect.is_hot:
        names = [
            name for choice in reversed(choices) for name in (choice.date, choice.alias) if name
        ]
        unknown = no_such("version", root[key], names)
        validator.error([key], unknown.with_code(DiagnosticKind.UNKNOWN_VERSION, root[key]))
        earlier = [version for version in choices if version.date <= written]
        return (earlier or choices)[-1]
    message = f"there is no version {quote(written)}, so it is read as {choices[0].date}"
    validator.warn([key], message, f"write {quote(choices[0].date)}")
    return choices[0]


def _check_keys(
    data: Mapping[str, Value],
    path: KeyPath,
    noun: str,
    listing: str,
    version: TemplateVersion,
    validator: DocumentValidator,
) -> None:
    allowed = getattr(version, listing)
    for key in data:
        if key in allowed or key in VERSION_KEYS:
            continue
        versions = [
            other
            for other in VERSIONS
            if other.dialect == version.dialect and key in getattr(other, listing)
        ]
        advice = f"use {versions[0].key} {versions[0].date}" if versions else suggest(key, allowed)
        message = f"version {version.date} has no {noun} {quote(key)}"
        if path and not version.dialect.is_hot:
            validator.warn([*path, key], f"{message}, so it is ignored", advice, key=True)
        else:
            issue = TemplateIssue(message, advice)
            if not path:
                issue.with_code(DiagnosticKind.UNKNOWN_SECTION, key)
            validator.error([*path, key], issue, key=True)


def _condition(data: Map, version: TemplateVersion, compiler: Compiler) -> Condition | None:
    key = version.dialect("condition")
    if data.get(key) is None or not version.conditional:
        return None
    return Condition(compiler.test(data[key]), data.marks[key][1])


def _resource(
    name: str,
    data: Value,
    version: TemplateVersion,
    parts: Mapping[str, str],
    compiler: Compiler,
    validator: DocumentValidator,
) -> TemplateResource:
    dialect = version.dialect
    path = (dialect("resources"), name)
    resource = TemplateResource(name, None, validator.document, path, dialect, {})
    if "/" in name or not name:
        issue = TemplateIssue(f"{quote(name)} cannot name a resource", "use a name with no slash")
        validator.error(path, issue, key=True)
    type_name = data.get(dialect("type")) if isinstance(data, dict) else None
    if type_name and isinstance(type_name, str):
        resource.type = type_name
    elif isinstance(data, dict) or not data:
        advice = f"add `{dialect('type')}:` with a type's name or a template's file name"
        issue = TemplateIssue(f"the resource {quote(name)} needs a type, written as text", advice)
        validator.error((*path, dialect("type")), issue)
    if not isinstance(data, Map):
        return resource
    compiler.references = resource.references = []
    compiler.has_branches = False
    resource.parts = {
        parts[key]: or_null(compiler.part(value, parts[key], by_key=parts[key] == "properties"))
        for key, value in data.items()
        if key in parts and value is not None
    }
    resource.condition = _condition(data, version, compiler)
    resource.is_conditional = compiler.has_branches or resource.condition is not None
    if depends_on := data.get(dialect("depends_on")):
        resource.depends_on = depends_on if isinstance(depends_on, list) else [depends_on]
    if description := data.get(dialect("description")):
        resource.description = str(description)
    return resource


def _output(
    name: str,
    data: Value,
    version: TemplateVersion,
    compiler: Compiler,
    validator: DocumentValidator,
) -> Output:
    dialect = version.dialect
    path = (dialect("outputs"), name)
    if isinstance(data, dict):
        keys = ["value", "description"] + ["condition"] * bool(version.conditional)
        allowed = list(map(dialect, keys))
        validator.only_keys(data, path, "output setting", allowed, tolerated=not dialect.is_hot)
    if not isinstance(data, Map) or dialect("value") not in data:
        issue = TemplateIssue(
            f"the output {quote(name)} has no value", f"add `{dialect('value')}:`"
        )
        validator.error(path, issue, key=True)
        return Output(Constant(FAILED))
    compiler.references = []
    return Output(
        or_null(compiler.part(data[dialect("value")], "value")),
        str(data.get(dialect("description")) or ""),
        _condition(data, version, compiler),
    )
