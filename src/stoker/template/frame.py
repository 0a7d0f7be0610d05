"""A frame: one template, or one group, bound to its parameter values and environment.

Building a frame never raises for a user's mistake: it lists them in `errors`, so that `check` can
read on. The methods that the engine calls raise.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from stoker.model.diagnostics import DiagnosticKind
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
from stoker.template.evaluation import Bindings, Evaluation, Siblings, UnknownSiblings
from stoker.template.functions.arguments import Undecided, measure
from stoker.template.group_members import member_resources
from stoker.template.issues import OverLimit, SiblingIssue, TemplateIssue, no_such, quote
from stoker.template.parser import Template, TemplateResource
from stoker.template.registry import ResourceRegistry
from stoker.template.resolution import Resolved
from stoker.template.resource_count import self_inclusion

_ANYTHING = Schema(unknown_properties="allowed", any_attribute=True)
_NO_DEFAULTS: dict[str, ParameterValue] = {}
_NO_REGISTRY = ResourceRegistry({}, {})


@dataclass(frozen=True, slots=True)
class FrameSettings:
    """What a frame takes from the frames around it."""

    context: TemplateContext
    registry: ResourceRegistry
    defaults: dict[str, ParameterValue]
    facade: Mapping[str, Value] | Unknown | None = None
    path: str = ""
    parent: "Frame | None" = None
    origins: tuple[str, ...] = ()
    """The templates that led here, nearest first."""
    depth: int = 0
    copies: int = 1


class Frame:
    def __init__(
        self,
        template: Template,
        bound: BoundParameters,
        setting: FrameSettings,
        members: Mapping[str, TemplateResource] | None = None,
    ) -> None:
        """A group has `members`, and the template that the group is written in."""
        context, file = setting.context, template.document.file
        self.template = template
        self.setting = setting
        self.is_group = members is not None
        self.description = "" if self.is_group else template.description
        self.parameters = bound.values
        """Hidden ones are Secret. The pseudo parameters are among them."""
        self.defaulted = bound.defaulted
        self.definitions: dict[str, Definition] = {}
        """In the template's order, without those whose condition is false."""
        self.outputs = (
            {} if self.is_group else {n: o.description for n, o in template.outputs.items()}
        )
        self.unknown: Unknown | None = None
        """Set, on an empty frame, while what the nested stack holds cannot be known."""
        self.errors = list(bound.errors)
        self._arn = bound.arn
        self._prefix = f"{setting.path}/" if setting.path else ""
        self._origins = tuple(dict.fromkeys((file, *setting.origins)))
        resources = template.resources if members is None else members
        self.bindings = Bindings(
            file,
            context.limits,
            self.parameters,
            template.mappings,
            template.conditions,
            resources,
            setting.facade,
            context.zones,
            self._read_file,
            context.warn,
            context.checking,
        )
        run = Evaluation(self.bindings, UnknownSiblings())
        run.halted = bound.halted
        for resource in resources.values():
            self._define(resource, run)
        self.order = link(self.definitions, run, self._prefix)
        self.halted = run.halted
        self.errors += [error for _, error in run.errors]
        if not self.is_group:
            self.errors[:0] = context.errors_among(template.diagnostics)

    def resolve(self, name: str, siblings: Siblings) -> Resolved:
        context = self.setting.context
        if context.overrun:
            raise TemplateError(context.overrun)
        run = self.evaluation(name, siblings)
        resolved = resolution.resolve(self.definitions[name], self.template.version, run)
        if run.errors:
            raise context.failure((error for _, error in run.errors), final=run.halted)
        return resolved

    def output(self, name: str, siblings: Siblings) -> Value:
        if name not in self.outputs:
            raise TemplateError([no_such("output", name, self.outputs).at(None)])
        run = self.evaluation("", siblings)
        value = self.evaluate_output(name, run)
        if run.errors:
            raise self.setting.context.failure(error for _, error in run.errors)
        return value

    def enter(
        self,
        name: str,
        resolved: Resolved,
        expansion: NestedTemplate | Group,
        identity: StackIdentity,
    ) -> "Frame":
        context = self.setting.context
        try:
            child = self.child(name, resolved, expansion, identity)
        except TemplateIssue as mistake:
            error = mistake.at(self.definitions[name].position, "", self._prefix + name)
            raise context.failure([error], final=isinstance(mistake, OverLimit)) from None
        except TemplateError as broken:
            raise context.failure(broken.diagnostics) from None
        if child.errors:
            raise context.failure(child.errors, final=child.halted)
        return child

    def refuse_immutable_changes(self, before: Mapping[str, Value]) -> None:
        """`before` is what `parameters` was in the last operation."""
        advice = "keep its value, or make a new stack"
        errors = [
            TemplateIssue(f"the parameter {quote(name)} is immutable, but has changed", advice)
            .with_code(DiagnosticKind.IMMUTABLE_PARAMETER, name)
            .at(self.template.locate("parameters", name), resource=self.setting.path or None)
            for name, value in self.parameters.items()
            if name in before and name in self.template.parameters
            if self.template.parameters[name].immutable and is_known(value)
            if not same(reveal(value), reveal(before[name]))
        ]
        if errors:
            raise self.setting.context.failure(errors)

    def evaluation(self, name: str, siblings: Siblings) -> Evaluation:
        path = self._prefix + name if name else self.setting.path
        return Evaluation(self.bindings, siblings, path or None)

    def evaluate_output(self, name: str, run: Evaluation) -> Value:
        output = self.template.outputs[name]
        truth = output.condition.evaluate(run) if output.condition else True
        if truth is False:
            return None
        run.doubtful = isinstance(truth, Unknown)
        value = output.value.evaluate(run)
        try:
            measure(value, run.bindings.limits)
        except OverLimit as refusal:
            value = run.fail(refusal, self.template.locate("outputs", name))
        run.errors = [
            (mistake, replace(error, message=f"the output {quote(name)}: {error.message}"))
            for mistake, error in run.errors
        ]
        if name == "OS::stack_id" and self.setting.parent and _fails_by_itself(run):
            run.soften()
            value = self._arn  # As in Heat, the parent then knows the stack by its ARN.
        return Undecided(truth).result("if", value) if isinstance(truth, Unknown) else value

    def child(
        self,
        name: str,
        resolved: Resolved,
        expansion: NestedTemplate | Group,
        identity: StackIdentity | None,
    ) -> "Frame":
        """Raises a Mistake or TemplateError only if there is no frame to be had."""
        definition, outer = self.definitions[name], self.setting
        context = outer.context
        if outer.depth >= context.limits.nesting:
            raise context.limits.exceeded("nesting", "stacks are nested more than {} deep")
        inherits = isinstance(expansion, Group) or expansion.inherits_environment
        target = definition.implementation.target
        setting = FrameSettings(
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
            context.count(setting.path, len(expansion.members), setting.copies)
            return Frame(
                self.template, BoundParameters({}), setting, member_resources(definition, expansion)
            )
        if unknown := first_unknown([expansion.text, expansion.file]):
            return self._unopened(setting, unknown)
        template = self._nested_template(definition, expansion)
        context.count(setting.path, len(template.resources), setting.copies)
        given: Value = expansion.parameters or {}
        if isinstance(given, Unknown):
            given = {each: Undecided(given).result(each, given) for each in template.parameters}
        is_provider = definition.implementation.template is not None
        holder = () if is_provider else (definition.resource.dialect("parameters"),)
        bound = bind(
            template,
            identity,
            given,
            lambda key: definition.resource.locate("properties", *holder, key),
            setting.defaults,
            context.limits,
            caller=setting.path,
            may_lack=False,
        )
        if definition.undecided and not bound.halted:
            bound.errors.clear()
        if template.document.file in self._origins:
            # A template may include itself until a condition stops it, which needs known values.
            unknown = first_unknown([bound.values[each] for each in template.parameters])
            if unknown or definition.undecided or definition.resource in context.circular:
                return self._unopened(setting, unknown or Unknown(setting.path))
            self._refuse_recursion(template, bound, setting.registry)
        return Frame(template, bound, setting)

    def _unopened(self, setting: FrameSettings, cause: Unknown) -> "Frame":
        frame = Frame(self.template, BoundParameters({}), setting, {})
        frame.unknown = cause
        return frame

    def _nested_template(self, definition: Definition, expansion: NestedTemplate) -> Template:
        library = self.setting.context.library
        if expansion.text is not None:
            return library.template(library.adopt(expansion.text, self._origins[0]))
        if expansion.file is not None:
            return library.template(library.find(expansion.file, self._origins))
        assert definition.implementation.template, f"{definition.kind} named no template"
        return definition.implementation.template

    def _refuse_recursion(
        self, template: Template, bound: BoundParameters, registry: ResourceRegistry
    ) -> None:
        """With the same values as before, it would never stop."""
        frame: Frame | None = self
        files = [template.document.file]
        while frame:
            if not frame.is_group:
                files.append(frame.template.document.file)
                if (
                    frame.template is template
                    and frame.setting.registry is registry
                    and all(frame.parameters[n] == bound.values[n] for n in template.parameters)
                ):
                    raise self_inclusion(files[::-1])
            frame = frame.setting.parent

    def _read_file(self, reference: str) -> str:
        library = self.setting.context.library
        return library.source.files[library.find(reference, self._origins)]

    def _define(self, resource: TemplateResource, run: Evaluation) -> None:
        name, setting = resource.name, self.setting
        run.resource = self._prefix + name
        truth = resource.condition.evaluate(run) if resource.condition else True
        if truth is False:
            return
        self.bindings.schemas[name] = _ANYTHING
        if resource.type is None:
            return
        try:
            found = setting.context.implementation(
                resource.type, name, setting.registry, setting.defaults, self._origins
            )
        except TemplateIssue as mistake:
            run.fail(mistake, resource.locate("type"))
            return
        except TemplateError as error:
            self.errors += error.diagnostics
            return
        self.bindings.schemas[name] = found.schema
        definition = Definition(name, resource.type, found.type.name, resource, found)
        if successor := found.schema.successor:
            run.warn(f"{found.type.name} is retired", resource.locate("type"), f"use {successor}")
        definition.undecided = isinstance(truth, Unknown)
        if setting.registry.resources:
            definition.hooks = setting.registry.flags(name, "hooks")
            definition.restricted_actions = setting.registry.flags(name, "restricted_actions")
        self.definitions[name] = definition


def _fails_by_itself(run: Evaluation) -> bool:
    """The cloud had no part in it, so it would fail again."""
    return bool(run.errors) and not any(isinstance(each, SiblingIssue) for each, _ in run.errors)
