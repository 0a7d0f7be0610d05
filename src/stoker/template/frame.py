"""A frame: one template, or one group, bound to its parameter values and environment.

Building a frame does not raise for an issue in the template. The issues go to `errors`, so that
`check` can continue. The methods that the engine calls do raise.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from stoker.model.diagnostics import Diagnostic, DiagnosticKind
from stoker.model.errors import TemplateError
from stoker.model.resource import StackIdentity
from stoker.model.schema import Schema
from stoker.model.scope import Group, NestedTemplate
from stoker.model.values import Unknown, Value, first_unknown, is_known, reveal, same
from stoker.template import resolution
from stoker.template.binding import BoundParameters, bind
from stoker.template.context import TemplateContext
from stoker.template.definitions import Definition, link
from stoker.template.environment import ParameterValue
from stoker.template.evaluation import Bindings, Evaluation, Siblings, UnknownSiblings, UsedInputs
from stoker.template.functions.arguments import Undecided, measure
from stoker.template.group_members import member_resources
from stoker.template.issues import OverLimit, SiblingIssue, TemplateIssue, no_such, quote
from stoker.template.parser import Template, TemplateResource
from stoker.template.registry import ResourceRegistry
from stoker.template.resolution import Resolved
from stoker.template.resource_count import self_inclusion

_PERMISSIVE_SCHEMA = Schema(unknown_properties="allowed", any_attribute=True)
_NO_DEFAULTS: dict[str, ParameterValue] = {}
_NO_REGISTRY = ResourceRegistry({}, {})


@dataclass(frozen=True, slots=True)
class FrameSettings:
    """The settings that a frame inherits from its parent frames."""

    context: TemplateContext
    registry: ResourceRegistry
    defaults: dict[str, ParameterValue]
    facade: Mapping[str, Value] | Unknown | None = None
    path: str = ""
    parent: "Frame | None" = None
    origins: tuple[str, ...] = ()
    """The files of the enclosing templates, nearest first."""
    depth: int = 0
    copies: int = 1


class Frame:
    def __init__(
        self,
        template: Template,
        bound: BoundParameters,
        settings: FrameSettings,
        members: Mapping[str, TemplateResource] | None = None,
    ) -> None:
        """For a group, pass its `members` and the template that defines the group.

        The frame has no definitions until `defined` or `open` is called.
        """
        context, file = settings.context, template.document.file
        self.template = template
        self.settings = settings
        self.is_group = members is not None
        self.description = "" if self.is_group else template.description
        self.parameters = bound.values
        """Includes the pseudo parameters. Hidden parameters are Secret."""
        self.defaulted = bound.defaulted
        self.definitions: dict[str, Definition] = {}
        """In the template's order, without the resources whose condition is false."""
        self.outputs = (
            {} if self.is_group else {n: o.description for n, o in template.outputs.items()}
        )
        self.unknown: Unknown | None = None
        """Set on an empty frame, while the contents of the nested stack cannot be known."""
        self.errors = list(bound.errors)
        self.halted = bound.halted
        self.order: list[str] = []
        self.used = UsedInputs(files={file})
        self._is_defined = False
        self._arn = bound.arn
        self._prefix = f"{settings.path}/" if settings.path else ""
        self._origins = tuple(dict.fromkeys((file, *settings.origins)))
        self._resources = template.resources if members is None else members
        self.bindings = Bindings(
            file,
            context.limits,
            self.parameters,
            template.mappings,
            template.conditions,
            self._resources,
            settings.facade,
            context.zones,
            self._read_file,
            self._warn,
            context.checking,
            self.used,
        )

    def defined(self) -> "Frame":
        """Decide the conditions, and define the resources. Issues go to `errors`."""
        if self._is_defined:
            return self
        self._is_defined = True
        evaluation = Evaluation(self.bindings, UnknownSiblings())
        evaluation.halted = self.halted
        for resource in self._resources.values():
            self._define(resource, evaluation)
        self.order = link(self.definitions, evaluation, self._prefix)
        self.halted = evaluation.halted
        self.errors += [error for _, error in evaluation.errors]
        if not self.is_group and self.template.diagnostics:
            self.used.is_complete = False
            self.errors[:0] = self.settings.context.errors_among(self.template.diagnostics)
        return self

    def open(self) -> "Frame":
        """As `defined`, but raises `TemplateError` for the issues."""
        if self.defined().errors:
            raise self.settings.context.failure(self.errors, final=self.halted)
        return self

    def resolve(self, name: str, siblings: Siblings) -> Resolved:
        context = self.settings.context
        if context.limit_errors:
            raise TemplateError(context.limit_errors)
        evaluation = self.evaluation(name, siblings)
        resolved = resolution.resolve(self.definitions[name], self.template.version, evaluation)
        if evaluation.errors:
            raise context.failure(
                (error for _, error in evaluation.errors), final=evaluation.halted
            )
        return resolved

    def output(self, name: str, siblings: Siblings) -> Value:
        if name not in self.outputs:
            raise TemplateError([no_such("output", name, self.outputs).at(None)])
        evaluation = self.evaluation("", siblings)
        value = self.evaluate_output(name, evaluation)
        if evaluation.errors:
            raise self.settings.context.failure(error for _, error in evaluation.errors)
        return value

    def enter(
        self,
        name: str,
        resolved: Resolved,
        expansion: NestedTemplate | Group,
        identity: StackIdentity,
    ) -> "Frame":
        """The frame of a nested stack or group, with its parameters checked, but not yet open."""
        context = self.settings.context
        try:
            child = self._bound_child(name, resolved, expansion, identity)
        except TemplateIssue as issue:
            error = issue.at(self.definitions[name].position, "", self._prefix + name)
            raise context.failure([error], final=isinstance(issue, OverLimit)) from None
        except TemplateError as broken:
            raise context.failure(broken.diagnostics) from None
        return child.open() if child.errors else child

    def count_inner(self, size: int) -> None:
        """Count the resources of inner scopes that are not entered. Raises at the limit."""
        context = self.settings.context
        try:
            context.count(self._prefix, size, 1)
        except OverLimit as issue:
            raise context.failure([issue.at(None, "", self.settings.path)], final=True) from None

    def restricted_actions(self, path: str) -> list[str]:
        """The actions that the environments restrict for a resource at any depth."""
        return sorted(self.settings.registry.flags_at(path, "restricted_actions"))

    def refuse_immutable_changes(self, before: Mapping[str, Value]) -> None:
        """`before` is the value of `parameters` in the last operation."""
        advice = "keep its value, or make a new stack"
        errors = [
            TemplateIssue(f"the parameter {quote(name)} is immutable, but has changed", advice)
            .with_code(DiagnosticKind.IMMUTABLE_PARAMETER, name)
            .at(self.template.locate("parameters", name), resource=self.settings.path or None)
            for name, value in self.parameters.items()
            if name in before and name in self.template.parameters
            if self.template.parameters[name].immutable and is_known(value)
            if not same(reveal(value), reveal(before[name]))
        ]
        if errors:
            raise self.settings.context.failure(errors)

    def evaluation(self, name: str, siblings: Siblings) -> Evaluation:
        path = self._prefix + name if name else self.settings.path
        return Evaluation(self.bindings, siblings, path or None)

    def evaluate_output(self, name: str, evaluation: Evaluation) -> Value:
        output = self.template.outputs[name]
        truth = output.condition.evaluate(evaluation) if output.condition else True
        if truth is False:
            return None
        evaluation.speculative = isinstance(truth, Unknown)
        value = output.value.evaluate(evaluation)
        try:
            measure(value, evaluation.bindings.limits)
        except OverLimit as over_limit:
            value = evaluation.fail(over_limit, self.template.locate("outputs", name))
        evaluation.errors = [
            (issue, replace(error, message=f"the output {quote(name)}: {error.message}"))
            for issue, error in evaluation.errors
        ]
        if (
            name == "OS::stack_id"
            and self.settings.parent
            and _has_only_template_errors(evaluation)
        ):
            evaluation.downgrade_errors()
            value = self._arn  # As in Heat, the parent then refers to the stack by its ARN.
        return Undecided(truth).result("if", value) if isinstance(truth, Unknown) else value

    def child(
        self,
        name: str,
        resolved: Resolved,
        expansion: NestedTemplate | Group,
        identity: StackIdentity | None,
    ) -> "Frame":
        """Raises `TemplateIssue` or `TemplateError` only if the frame cannot be built at all."""
        return self._bound_child(name, resolved, expansion, identity).defined()

    def _bound_child(
        self,
        name: str,
        resolved: Resolved,
        expansion: NestedTemplate | Group,
        identity: StackIdentity | None,
    ) -> "Frame":
        definition, outer = self.definitions[name], self.settings
        context = outer.context
        if outer.depth >= context.limits.nesting:
            raise context.limits.exceeded("nesting", "stacks are nested more than {} deep")
        inherits = isinstance(expansion, Group) or expansion.inherits_environment
        target = definition.implementation.target
        settings = FrameSettings(
            context,
            outer.registry.inside(name, target) if inherits else _NO_REGISTRY,
            outer.defaults if inherits else _NO_DEFAULTS,
            {
                "metadata": resolved.metadata,
                "deletion_policy": resolved.deletion_policy,
                "update_policy": resolved.update_policy,
            },
            self._prefix + name,
            self,
            self._origins,
            outer.depth + 1,
            outer.copies * (len(self.definitions) if self.is_group else 1),
        )
        if isinstance(expansion, Group):
            context.count(settings.path, len(expansion.members), settings.copies)
            return Frame(
                self.template,
                BoundParameters({}),
                settings,
                member_resources(definition, expansion),
            )
        if unknown := first_unknown([expansion.text, expansion.file]):
            return self._unopened(settings, unknown)
        template = self._nested_template(definition, expansion)
        context.count(settings.path, len(template.resources), settings.copies)
        given: Value = expansion.parameters or {}
        if isinstance(given, Unknown):
            given = {key: Undecided(given).result(key, given) for key in template.parameters}
        is_provider = definition.implementation.template is not None
        parameters_path = () if is_provider else (definition.resource.dialect("parameters"),)
        bound = bind(
            template,
            identity,
            given,
            lambda key: definition.resource.locate("properties", *parameters_path, key),
            settings.defaults,
            context.limits,
            caller=settings.path,
            allow_missing=False,
        )
        if definition.undecided and not bound.halted:
            bound.errors.clear()
        if template.document.file in self._origins:
            # A template may include itself until a condition stops it, which needs known values.
            unknown = first_unknown([bound.values[key] for key in template.parameters])
            if unknown or definition.undecided or definition.resource in context.circular:
                return self._unopened(settings, unknown or Unknown(settings.path))
            self._refuse_recursion(template, bound, settings.registry)
        return Frame(template, bound, settings)

    def _unopened(self, settings: FrameSettings, cause: Unknown) -> "Frame":
        frame = Frame(self.template, BoundParameters({}), settings, {})
        frame.unknown = cause
        return frame

    def _nested_template(self, definition: Definition, expansion: NestedTemplate) -> Template:
        source_files = self.settings.context.source_files
        if expansion.text is not None:
            return source_files.template(source_files.add_inline(expansion.text, self._origins[0]))
        if expansion.file is not None:
            return source_files.template(source_files.find(expansion.file, self._origins))
        assert definition.implementation.template, f"{definition.kind} named no template"
        return definition.implementation.template

    def _refuse_recursion(
        self, template: Template, bound: BoundParameters, registry: ResourceRegistry
    ) -> None:
        """Raise if a template includes itself with the same values, which would never end."""
        frame: Frame | None = self
        files = [template.document.file]
        while frame:
            if not frame.is_group:
                files.append(frame.template.document.file)
                if (
                    frame.template is template
                    and frame.settings.registry is registry
                    and all(frame.parameters[n] == bound.values[n] for n in template.parameters)
                ):
                    raise self_inclusion(files[::-1])
            frame = frame.settings.parent

    def _read_file(self, reference: str) -> str:
        source_files = self.settings.context.source_files
        key = source_files.find(reference, self._origins)
        self.used.files.add(key)
        return source_files.source.files[key]

    def _warn(self, warning: Diagnostic) -> None:
        self.used.is_complete = False
        self.settings.context.warn(warning)

    def _define(self, resource: TemplateResource, evaluation: Evaluation) -> None:
        name, settings = resource.name, self.settings
        evaluation.resource = self._prefix + name
        truth = resource.condition.evaluate(evaluation) if resource.condition else True
        if truth is False:
            return
        self.bindings.schemas[name] = _PERMISSIVE_SCHEMA
        if resource.type is None:
            return
        try:
            implementation = settings.context.implementation(
                resource.type, name, settings.registry, settings.defaults, self._origins
            )
        except TemplateIssue as issue:
            evaluation.fail(issue, resource.locate("type"))
            return
        except TemplateError as error:
            self.errors += error.diagnostics
            return
        self.bindings.schemas[name] = implementation.schema
        definition = Definition(
            name, resource.type, implementation.type.name, resource, implementation
        )
        if successor := implementation.schema.successor:
            evaluation.warn(
                f"{implementation.type.name} is retired",
                resource.locate("type"),
                f"use {successor}",
            )
        definition.undecided = isinstance(truth, Unknown)
        if settings.registry.resources:
            definition.hooks = settings.registry.flags(name, "hooks")
            definition.restricted_actions = settings.registry.flags(name, "restricted_actions")
        self.definitions[name] = definition


def _has_only_template_errors(evaluation: Evaluation) -> bool:
    """Whether the errors come from the template alone, so that a retry would fail too."""
    return bool(evaluation.errors) and not any(
        isinstance(issue, SiblingIssue) for issue, _ in evaluation.errors
    )
