"""What all the frames under one root share."""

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
        self.library = SourceFiles(source)
        self.limits = self.library.limits
        self.catalogue = catalogue
        self.zones = zones
        self.circular: set[TemplateResource] = set()
        """Those through which a template always includes itself."""
        self.overrun: list[Diagnostic] = []
        """Once a resource has reached a limit, all later ones fail at once with its errors."""
        self.size_error: Diagnostic | None = None
        """Set when checking finds that the stack has too many resources."""
        self._warn = warn
        self._warned: set[object] = set()
        self._implementations: dict[object, Implementation | TemplateIssue] = {}
        self._sizes: dict[str, int] = {}
        self._total = 0

    def warn(self, warning: Diagnostic) -> None:
        """Once for each place, however many stacks are made from it."""
        if (key := (warning.position, warning.message)) not in self._warned:
            self._warned.add(key)
            self._warn(self.library.quoted(warning))

    def errors_among(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """The warnings are passed on."""
        errors = []
        for each in diagnostics:
            if each.severity == "error":
                errors.append(each)
            else:
                self.warn(each)
        return errors

    def failure(self, errors: Iterable[Diagnostic], *, final: bool = False) -> TemplateError:
        failure = TemplateError(map(self.library.quoted, dict.fromkeys(errors)))
        if final:
            self.overrun = failure.diagnostics
        return failure

    def count(self, path: str, size: int, copies: int) -> None:
        """Note the size of the stack at a path, of which groups make about so many copies."""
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
        """Raises a Mistake if there is no such type, and TemplateError for a broken template."""
        key = (name, registry, id(defaults), origins, resource in registry.resources and resource)
        if key not in self._implementations:
            try:
                target = registry.resolve(name, resource, self._is_type)
                if target.is_file:
                    found = self._from_template(target, defaults, origins)
                else:
                    found = self._built_in(name, target, registry)
                self._implementations[key] = found
            except TemplateIssue as mistake:
                self._implementations[key] = mistake
        result = self._implementations[key]
        if isinstance(result, TemplateIssue):
            raise result.with_traceback(None)
        return result

    def _is_type(self, name: str) -> bool:
        return name != PROVIDER_TEMPLATE and self.catalogue.get(name) is not None

    def _built_in(
        self, written: str, target: RegistryTarget, registry: ResourceRegistry
    ) -> Implementation:
        found = self.catalogue.get(target.name)
        if found and self._is_type(target.name):
            return Implementation(target, found, found.schema)
        names = [*self.catalogue.names(), *(name for name in registry.types if name != target.name)]
        advice = "map it in an environment's resource_registry, or see `stoker types`"
        mistake = no_such("resource type", target.name, _same_family(target.name, names), advice)
        if target.name != written:
            mistake.message += f", to which {target.position} maps {quote(written)}"
        else:
            mistake.with_code(DiagnosticKind.UNKNOWN_TYPE, written)
        raise mistake

    def _from_template(
        self, target: RegistryTarget, defaults: dict[str, ParameterValue], origins: tuple[str, ...]
    ) -> Implementation:
        if target.position:
            reference = target.name if target.name in self.library.source.files else target.written
            origins = () if reference == target.name else (target.position.file,)
        else:
            reference = target.name
        template = self.library.template(self.library.find(reference, origins))
        properties = {
            name: Property(
                required=each.default is None and name not in defaults,
                update=True,
                secret=each.hidden,
            )
            for name, each in template.parameters.items()
        }
        schema = Schema(
            template.description, properties, dict.fromkeys(template.outputs, Attribute("output"))
        )
        provider = self.catalogue.get(PROVIDER_TEMPLATE) or ResourceType(PROVIDER_TEMPLATE, schema)
        return Implementation(target, provider, schema, template)


def _same_family(name: str, names: Sequence[str]) -> list[str]:
    """Type names share long prefixes, which alone must not make one look like another."""
    last = name.rpartition(":")[2].lower()
    return [
        each
        for each in names
        if difflib.SequenceMatcher(None, last[:80], each.rpartition(":")[2].lower()).ratio() >= 0.65
    ]
