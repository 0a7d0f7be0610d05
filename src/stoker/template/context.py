"""State shared by all the frames under one root: files, limits, warnings and resolved types."""

import difflib
from collections.abc import Callable, Iterable, Sequence

from stoker.model.diagnostics import Diagnostic, DiagnosticKind
from stoker.model.errors import TemplateError
from stoker.model.resource import ResourceType, TypeCatalogue
from stoker.model.schema import Attribute, Property, Schema
from stoker.model.scope import PROVIDER_TEMPLATE
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.template.definitions import Implementation
from stoker.template.environment import ParameterValue
from stoker.template.issues import TemplateIssue, TooManyResources, no_such, quote
from stoker.template.parser import TemplateResource
from stoker.template.registry import RegistryTarget, ResourceRegistry
from stoker.template.source_files import SourceFiles


class TemplateContext:
    def __init__(
        self,
        source: Source,
        catalogue: TypeCatalogue,
        warn: Callable[[Diagnostic], None],
        zones: Value,
        *,
        checking: bool = False,
    ) -> None:
        self.checking = checking
        self.source_files = SourceFiles(source)
        self.limits = self.source_files.limits
        self.catalogue = catalogue
        self.zones = zones
        self.circular: set[TemplateResource] = set()
        """The resources through which a template always includes itself."""
        self.limit_errors: list[Diagnostic] = []
        """The errors of the first resource to reach a limit. Later resources fail with them at
        once.
        """
        self.size_error: Diagnostic | None = None
        """Set when checking finds that the stack has too many resources."""
        self.on_warning = warn
        self._warned: set[object] = set()
        self._implementations: dict[object, Implementation | TemplateIssue] = {}
        self._sizes: dict[str, int] = {}
        self._total = 0

    def warn(self, warning: Diagnostic) -> None:
        """Warn once for each position, however many stacks use the template."""
        if (key := (warning.position, warning.message)) not in self._warned:
            self._warned.add(key)
            self.on_warning(self.source_files.quoted(warning))

    def errors_among(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Return the errors, and report the warnings."""
        errors = []
        for diagnostic in diagnostics:
            if diagnostic.severity == "error":
                errors.append(diagnostic)
            else:
                self.warn(diagnostic)
        return errors

    def failure(self, errors: Iterable[Diagnostic], *, final: bool = False) -> TemplateError:
        failure = TemplateError(map(self.source_files.quoted, dict.fromkeys(errors)))
        if final:
            self.limit_errors = failure.diagnostics
        return failure

    def count(self, path: str, size: int, copies: int) -> None:
        """Record the size of the stack at a path. `copies` estimates how often groups repeat it."""
        total = self._total + size - self._sizes.get(path, 0)
        if max(total, size * copies) > self.limits.resources:
            raise self.too_many_resources()
        self._total, self._sizes[path] = total, size

    def too_many_resources(self) -> TooManyResources:
        issue = self.limits.exceeded("resources", "the stack has more than {} resources")
        return TooManyResources(issue.message, issue.suggestion)

    def implementation(
        self,
        name: str,
        resource: str,
        registry: ResourceRegistry,
        defaults: dict[str, ParameterValue],
        origins: tuple[str, ...],
    ) -> Implementation:
        """Raises `TemplateIssue` for an unknown type, and `TemplateError` for a broken template."""
        key = (name, registry, id(defaults), origins, resource in registry.resources and resource)
        if key not in self._implementations:
            try:
                target = registry.resolve(name, resource, self._is_type)
                if target.is_file:
                    implementation = self._from_template(target, defaults, origins)
                else:
                    implementation = self._built_in(name, target, registry)
                self._implementations[key] = implementation
            except TemplateIssue as issue:
                self._implementations[key] = issue
        result = self._implementations[key]
        if isinstance(result, TemplateIssue):
            raise result.with_traceback(None)
        return result

    def _is_type(self, name: str) -> bool:
        return name != PROVIDER_TEMPLATE and self.catalogue.get(name) is not None

    def _built_in(
        self, written: str, target: RegistryTarget, registry: ResourceRegistry
    ) -> Implementation:
        resource_type = self.catalogue.get(target.name)
        if resource_type and self._is_type(target.name):
            return Implementation(target, resource_type, resource_type.schema)
        names = [*self.catalogue.names(), *(name for name in registry.types if name != target.name)]
        advice = "map it in an environment's resource_registry, or see `stoker types`"
        issue = no_such("resource type", target.name, _similar_types(target.name, names), advice)
        if target.name != written:
            issue.message += f", to which {target.position} maps {quote(written)}"
        else:
            issue.with_code(DiagnosticKind.UNKNOWN_TYPE, written)
        raise issue

    def _from_template(
        self, target: RegistryTarget, defaults: dict[str, ParameterValue], origins: tuple[str, ...]
    ) -> Implementation:
        if target.position:
            reference = (
                target.name if target.name in self.source_files.source.files else target.written
            )
            origins = () if reference == target.name else (target.position.file,)
        else:
            reference = target.name
        template = self.source_files.template(self.source_files.find(reference, origins))
        properties = {
            name: Property(
                required=parameter.default is None and name not in defaults,
                update=True,
                secret=parameter.hidden,
            )
            for name, parameter in template.parameters.items()
        }
        schema = Schema(
            template.description, properties, dict.fromkeys(template.outputs, Attribute("output"))
        )
        provider = self.catalogue.get(PROVIDER_TEMPLATE) or ResourceType(PROVIDER_TEMPLATE, schema)
        return Implementation(target, provider, schema, template)


def _similar_types(name: str, names: Sequence[str]) -> list[str]:
    """Filter by the last segment, because a long shared prefix makes any two types look alike."""
    last = name.rpartition(":")[2].lower()
    return [
        candidate
        for candidate in names
        if difflib.SequenceMatcher(None, last[:80], candidate.rpartition(":")[2].lower()).ratio()
        >= 0.65
    ]
