"""The three nested stack types."""

from collections.abc import Iterable, Sequence, Set

from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import NotFound
from stoker.model.resource import Impact
from stoker.model.scope import NestedTemplate, ScopeContents, ScopeInput, ScopeType
from stoker.model.values import Properties, Unknown, Value, reveal, select
from stoker.resources.heat import members
from stoker.resources.heat.members import member_attribute

_REFERENCE_OUTPUT = "OS::stack_id"


class ProviderTemplate(ScopeType):
    """A template used as a type: its parameters are the properties, its outputs the attributes."""

    def expand(self, given: ScopeInput) -> NestedTemplate:
        return NestedTemplate(_parameters(given.properties))

    def scope_reference(self, contents: ScopeContents) -> Value:
        if _REFERENCE_OUTPUT in contents.output_names:
            return contents.output(_REFERENCE_OUTPUT)
        return contents.arn

    def scope_attribute(
        self, contents: ScopeContents, name: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        if name.startswith("resource."):
            return member_attribute(contents, name, path), ()
        return _output(contents, name), path

    def scope_attribute_names(self, contents: ScopeContents) -> Sequence[str]:
        return contents.output_names


class Stack(ScopeType):
    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        context = properties["context"]
        if not isinstance(context, dict):
            return
        if context.get("credential_secret_id"):
            yield PropertyIssue(
                "a stack in another cloud (credential_secret_id) is not supported",
                "context",
                "run that template as a stack of its own, with --os-cloud",
            )
        if context.get("ca_cert") or context.get("insecure") is True:
            yield PropertyIssue(
                "ca_cert and insecure have no effect: every region uses the cloud's TLS settings",
                "context",
                "set cacert or verify in clouds.yaml",
                "warning",
            )

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        return Impact(replace={"context"} if _region(before) != _region(after) else set())

    def expand(self, given: ScopeInput) -> NestedTemplate:
        return NestedTemplate(
            _parameters(given.properties["parameters"]),
            text=reveal(given.properties["template"]),
            region=_region(given.properties),
            timeout=_seconds(given.properties["timeout"]),
        )

    def scope_attribute(
        self, contents: ScopeContents, name: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        if name == "stack_name":
            arn = contents.arn
            return (arn.split("/")[-2] if isinstance(arn, str) else arn), path
        if name != "outputs":
            raise NotFound(f"{self.name} has no attribute {name}")
        # Read only the requested output, so that another output's failure does not matter.
        if path and path[0] in contents.output_names:
            return contents.output(path[0]), path[1:]
        return {name: contents.output(name) for name in contents.output_names}, path


class CloudFormationStack(ScopeType):
    def expand(self, given: ScopeInput) -> NestedTemplate:
        return NestedTemplate(
            _parameters(given.properties["Parameters"]),
            file=reveal(given.properties["TemplateURL"]),
            timeout=_seconds(given.properties["TimeoutInMinutes"]),
        )

    def scope_reference(self, contents: ScopeContents) -> Value:
        return contents.arn

    def scope_attribute(
        self, contents: ScopeContents, name: str, path: Sequence[Value]
    ) -> tuple[Value, Sequence[Value]]:
        if not name.startswith("Outputs."):
            raise NotFound(f"{self.name} has no attribute {name}", hint=f"Try Outputs.{name}.")
        return _output(contents, name.removeprefix("Outputs.")), path

    def scope_attribute_names(self, contents: ScopeContents) -> Sequence[str]:
        return [f"Outputs.{name}" for name in contents.output_names]


def _parameters(given: Value) -> Value:
    """A null leaves the parameter to its default."""
    given = members.entries(given)
    if not isinstance(given, dict):
        return given
    return {name: value for name, value in given.items() if reveal(value) is not None}


def _output(contents: ScopeContents, name: str) -> Value:
    if name not in contents.output_names:
        names = ", ".join(contents.output_names) or "none"
        raise NotFound(f"the nested stack has no output {name}", hint=f"Its outputs: {names}.")
    return contents.output(name)


def _region(properties: Properties) -> Value:
    return reveal(select(properties["context"], ["region_name"])) or None


def _seconds(minutes: Value) -> float | None:
    minutes = reveal(minutes)
    return None if not minutes or isinstance(minutes, Unknown) else minutes * 60.0
