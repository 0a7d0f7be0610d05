"""One template file, read and compiled: all that can be known without parameter values."""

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
    """As written in a template, or as given by a group."""

    name: str
    type: str | None
    """None if it has none, which has been reported."""
    document: YamlDocument
    path: KeyPath
    dialect: TemplateDialect
    parts: Mapping[str, Expression]
    """Its properties, metadata and so on, by HOT's names."""
    depends_on: Sequence[Value] = ()
    mentions: Sequence[ResourceReference] = ()
    condition: Condition | None = None
    description: str | None = None
    is_conditional: bool = False
    """Some or all of it depends on a condition."""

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
        return {name for name, each in self.parameters.items() if each.type == "json"}

    def locate(self, section: str, name: str, part: str = "") -> Position:
        word = self.version.dialect
        path = [word(section), name, *([word(part)] if part else [])]
        return self.document.locate(path, key=not part)


def is_template(document: YamlDocument) -> bool:
    return isinstance(document.root, dict) and any(key in document.root for key in VERSION_KEYS)


def parse_template(document: YamlDocument) -> Template:
    """Raises only if it is no template at all. Other mistakes are in its `diagnostics`."""
    reader = DocumentValidator(document)
    version = _version(reader)
    root, word = document.root, version.dialect
    _check_keys(root, (), "section", "sections", version, reader)

    def section(name: str) -> Mapping[str, Value]:
        key = word(name)
        return reader.as_map(root.get(key), [key], key) if key in version.sections else {}

    template = Template(document, version, str(root.get(word("description")) or ""))
    template.diagnostics = reader.diagnostics
    template.mappings = plain(section("mappings"))
    for name, data in section("parameters").items():
        template.parameters[name] = read_parameter(name, data, version, reader)
    if groups := root.get("parameter_groups"):
        check_groups(groups, template.parameters, reader)
        template.parameter_groups = plain(groups)
    resources = section("resources")
    compiler, keys = Compiler(version, resources), frozenset(version.resource_keys)
    for name, data in section("conditions").items():
        template.conditions[name] = compiler.test(data)
    parts = {word(part): part for part in _EVALUATED_PARTS if word(part) in keys}
    for name, data in resources.items():
        if not isinstance(data, dict) or not keys.issuperset(data):
            path = (word("resources"), name)
            data = reader.as_map(data, path, f"the resource {quote(name)}") or data
            if isinstance(data, dict):
                _check_keys(data, path, "resource setting", "resource_keys", version, reader)
        template.resources[name] = _resource(name, data, version, parts, compiler, reader)
    for name, data in section("outputs").items():
        template.outputs[name] = _output(name, data, version, compiler, reader)
    return template


def _version(reader: DocumentValidator) -> TemplateVersion:
    document = reader.document
    root = document.root
    if not is_template(document):
        advice = f"begin it with `heat_template_version: {VERSIONS[-1].date}`"
        what = "is empty" if root is None else f"holds {kind_of(root)}"
        if isinstance(root, dict):
            what = "names no version"
            if "resource_registry" in root or "parameter_defaults" in root:
                advice = "it looks like an environment, which is given with -e"
        mistake = TemplateIssue(f"this is not a template: the file {what}", advice).with_code(
            DiagnosticKind.NOT_A_TEMPLATE
        )
        raise TemplateError([mistake.at(Position(document.file, 1))])
    key, *others = [key for key in VERSION_KEYS if key in root]
    for other in others:
        reader.error([other], TemplateIssue(f"{key} is given too", "keep one of them"), key=True)
    choices = [version for version in VERSIONS if version.key == key]
    written = str(root[key])
    for version in choices:
        if written in (version.date, version.alias):
            return version
    if choices[0].dialect.is_hot:
        names = [name for each in reversed(choices) for name in (each.date, each.alias) if name]
        unknown = no_such("version", root[key], names)
        reader.error([key], unknown.with_code(DiagnosticKind.UNKNOWN_VERSION, root[key]))
        earlier = [version for version in choices if version.date <= written]
        return (earlier or choices)[-1]
    message = f"there is no version {quote(written)}, so it is read as {choices[0].date}"
    reader.warn([key], message, f"write {quote(choices[0].date)}")
    return choices[0]


def _check_keys(
    data: Mapping[str, Value],
    path: KeyPath,
    what: str,
    listing: str,
    version: TemplateVersion,
    reader: DocumentValidator,
) -> None:
    allowed = getattr(version, listing)
    for key in data:
        if key in allowed or key in VERSION_KEYS:
            continue
        having = [
            each
            for each in VERSIONS
            if each.dialect == version.dialect and key in getattr(each, listing)
        ]
        advice = f"use {having[0].key} {having[0].date}" if having else suggest(key, allowed)
        message = f"version {version.date} has no {what} {quote(key)}"
        if path and not version.dialect.is_hot:
            reader.warn([*path, key], f"{message}, so it is ignored", advice, key=True)
        else:
            issue = TemplateIssue(message, advice)
            if not path:
                issue.with_code(DiagnosticKind.UNKNOWN_SECTION, key)
            reader.error([*path, key], issue, key=True)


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
    reader: DocumentValidator,
) -> TemplateResource:
    word = version.dialect
    path = (word("resources"), name)
    resource = TemplateResource(name, None, reader.document, path, word, {})
    if "/" in name or not name:
        mistake = TemplateIssue(f"{quote(name)} cannot name a resource", "use a name with no slash")
        reader.error(path, mistake, key=True)
    kind = data.get(word("type")) if isinstance(data, dict) else None
    if kind and isinstance(kind, str):
        resource.type = kind
    elif isinstance(data, dict) or not data:
        advice = f"add `{word('type')}:` with a type's name or a template's file name"
        mistake = TemplateIssue(f"the resource {quote(name)} needs a type, written as text", advice)
        reader.error((*path, word("type")), mistake)
    if not isinstance(data, Map):
        return resource
    compiler.mentions = resource.mentions = []
    compiler.has_branches = False
    resource.parts = {
        parts[key]: or_null(compiler.part(value, parts[key], by_key=parts[key] == "properties"))
        for key, value in data.items()
        if key in parts and value is not None
    }
    resource.condition = _condition(data, version, compiler)
    resource.is_conditional = compiler.has_branches or resource.condition is not None
    if after := data.get(word("depends_on")):
        resource.depends_on = after if isinstance(after, list) else [after]
    if description := data.get(word("description")):
        resource.description = str(description)
    return resource


def _output(
    name: str, data: Value, version: TemplateVersion, compiler: Compiler, reader: DocumentValidator
) -> Output:
    word = version.dialect
    path = (word("outputs"), name)
    if isinstance(data, dict):
        keys = ["value", "description"] + ["condition"] * bool(version.conditional)
        allowed = list(map(word, keys))
        reader.only_keys(data, path, "output setting", allowed, tolerated=not word.is_hot)
    if not isinstance(data, Map) or word("value") not in data:
        mistake = TemplateIssue(f"the output {quote(name)} has no value", f"add `{word('value')}:`")
        reader.error(path, mistake, key=True)
        return Output(Constant(FAILED))
    compiler.mentions = []
    return Output(
        or_null(compiler.part(data[word("value")], "value")),
        str(data.get(word("description")) or ""),
        _condition(data, version, compiler),
    )
