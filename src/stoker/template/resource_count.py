"""How many resources a template has at least, whatever its parameters.

Templates that include each other multiply. This finds a runaway before anything is expanded.
"""

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.template.context import TemplateContext
from stoker.template.environment import ParameterValue
from stoker.template.issues import TemplateIssue
from stoker.template.parser import Template
from stoker.template.registry import ResourceRegistry


def self_inclusion(files: list[str]) -> TemplateIssue:
    circle = " -> ".join(files)
    return TemplateIssue(
        f"the template includes itself: {circle}", "break the circle", certain=True
    )


class ResourceCounter:
    def __init__(self, context: TemplateContext, defaults: dict[str, ParameterValue]) -> None:
        self.circles: list[Diagnostic] = []
        self._context = context
        self._defaults = defaults
        self._sizes: dict[tuple[Template, ResourceRegistry], int] = {}
        self._trail: list[tuple[Template, ResourceRegistry]] = []

    def measure(self, template: Template, registry: ResourceRegistry) -> int:
        """Raises `TemplateError` past the limit."""
        key, context = (template, registry), self._context
        if key in self._sizes or len(self._trail) > context.limits.nesting:
            return self._sizes.get(key, 0)
        self._trail.append(key)
        files = [each.document.file for each, _ in self._trail]
        origins, size = tuple(dict.fromkeys(reversed(files))), 0
        for name, resource in template.resources.items():
            if resource.condition or resource.type is None:
                continue
            try:
                found = context.implementation(
                    resource.type, name, registry, self._defaults, origins
                )
            except (TemplateIssue, TemplateError):
                continue  # The frame that holds it reports this.
            size += 1
            if found.template:
                inner = (found.template, registry.inside(name, found.target))
                if inner in self._trail:
                    circle = [*files[self._trail.index(inner) :], found.template.document.file]
                    self.circles.append(self_inclusion(circle).at(resource.locate("type")))
                    context.circular.add(resource)
                else:
                    size += self.measure(*inner)
            if size > context.limits.resources:
                context.size_error = context.too_many_resources().at(resource.locate())
                raise TemplateError([context.size_error])
        self._trail.pop()
        self._sizes[key] = size
        return size
