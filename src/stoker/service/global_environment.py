"""The operator's resource types, read from a folder like Heat's `environment.d`."""

import fnmatch
import logging
import os
from dataclasses import dataclass, field, replace
from glob import escape, glob

from stoker.model.diagnostics import Diagnostic
from stoker.model.errors import TemplateError
from stoker.model.stack import GlobalTypes, Source
from stoker.resources import catalogue
from stoker.template import gather, read_location
from stoker.template.environment import merge_environments
from stoker.template.source_files import SourceFiles

log = logging.getLogger(__name__)

_NO_TEMPLATE = "(no template)"


@dataclass(frozen=True, slots=True)
class GlobalEnvironment:
    types: GlobalTypes | None = None
    files: dict[str, str] = field(default_factory=dict, repr=False)
    removed: tuple[str, ...] = ()
    """The types that are mapped to null."""

    def added_to(self, source: Source) -> Source:
        """The stack keeps a copy, so a later edit reaches it only with its next update."""
        earlier = source.global_types.files if source.global_types else ()
        files = {name: text for name, text in source.files.items() if name not in earlier}
        return replace(source, files=files | self.files, global_types=self.types)


def read_global_environment(folder: str) -> GlobalEnvironment:
    """Raises `TemplateError`. Heat would skip a broken file, and its types would be missing."""
    paths = sorted(filter(os.path.isfile, glob(os.path.join(escape(os.path.abspath(folder)), "*"))))
    source = gather(_NO_TEMPLATE, paths, read=_read)
    source_files = SourceFiles(source)
    environment = merge_environments(source_files, {})
    targets = environment.rules.types
    problems = [each for each in environment.diagnostics if each.severity == "error"]
    # A repeated key is otherwise a warning. Here it could drop a type's removal.
    repeated = (each for path in paths for each in source_files.document(path).warnings)
    problems = problems or [replace(each, severity="error") for each in repeated]
    if environment.rules.inside:
        message = f"the global environment in {folder} has rules under `resources`"
        problems.append(Diagnostic("error", message, suggestion="keep only the mappings of types"))
    for target in targets.values():
        if reason := source.unreadable.get(target.name):
            problems.append(
                Diagnostic("error", f"cannot read {target.name}: {reason}", target.position)
            )
        elif target.is_file:
            source_files.template(target.name)
    if problems:
        raise TemplateError(map(source_files.quoted, problems))
    if environment.parameter_defaults:
        log.warning("parameter_defaults in %s reach no stack, as in Heat", folder)
    registries = (
        (source_files.document(path).root or {}).get("resource_registry") for path in paths
    )
    nulls = (name for found in registries for name, value in (found or {}).items() if value is None)
    files = {
        name: text for name, text in source.files.items() if name not in (_NO_TEMPLATE, *paths)
    }
    types = GlobalTypes({name: target.name for name, target in targets.items()}, sorted(files))
    removed = (name for null in nulls for name in _types_removed_by(null) if name not in targets)
    return GlobalEnvironment(types if targets else None, files, tuple(removed))


def _types_removed_by(null: str) -> list[str]:
    """A pattern is expanded, because a later entry may map one of its types again."""
    if not (names := fnmatch.filter(catalogue().names(), null)):
        log.warning("%s is mapped to null, but no built-in type has that name", null)
    return names or [null]


def type_names(environment: GlobalEnvironment | None) -> list[str]:
    """The built-in types, and the operator's."""
    own = environment.types.registry if environment and environment.types else ()
    return [*catalogue().names(), *own]


def _read(location: str) -> bytes:
    return b"{}" if location == _NO_TEMPLATE else read_location(location)
