"""Counts the minimum number of resources in a template, whatever its parameters.

Templates that include each other multiply the count. This finds a stack that is too large before
anything is expanded.
"""

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.template.context import TemplateContext
from stoker.template.environment import ParameterValue
from stoker.template.issues import TemplateIssue
from stoker.template.parser import Template
from stoker.template.registry import ResourceRegistry


def self_inclusion(files: list[str]) -> TemplateIssue:
    cycle = " -> ".join(files)
    return TemplateIssue(f"the template includes itself: {cycle}", "break the circle", certain=True)


class ResourceCounter:
    def __init__(self, context: TemplateContext, defaults: dict[str, ParameterValue]) -> None:
        self.cycle_errors: list[Diagnostic] = []
        self._context = context
        self._defaults = defaults
        self._sizes: dict[tuple[Template, ResourceRegistry], int] = {}
        self._ancestors: list[tuple[Template, ResourceRegistry]] = []

    def measure(self, template: Template, registry: ResourceRegistry) -> int:
        """Raises `TemplateError` past the limit."""
        key, context = (template, registry), self._context
        if key in self._sizes or len(self._ancestors) > context.limits.nesting:
            return self._sizes.get(key, 0)
        self._ancestors.append(key)
        files = [outer.document.file for outer, _ in self._ancestors]
        origins, size = tuple(dict.fromkeys(reversed(files))), 0
        for name, resource in template.resources.items():
            if resource.condition or resource.type is None:
                continue
            try:
                implementation = context.implementation(
                    resource.type, name, registry, self._defaults, origins
                )
            except (TemplateIssue, TemplateError):
                continue  # The resource's frame reports this.
            size += 1
            if implementation.template:
                inner = (implementation.template, registry.inside(name, implementation.target))
                if inner in self._ancestors:
                    cycle = [
                        *files[self._ancestors.index(inner) :],
                        implementation.template.document.file,
                    ]
                    self.cycle_errors.append(self_inclusion(cycle).at(resource.locate("type")))
                    context.circular.add(resource)
                else:
                    size += self.measure(*inner)
            if size > context.limits.resources:
                context.size_error = context.too_many_resources().at(resource.locate())
                raise TemplateError([context.size_error])
        self._ancestors.pop()
        self._sizes[key] = size
        return size
