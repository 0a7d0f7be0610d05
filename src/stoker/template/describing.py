"""Describes a Source as plain data, for callers that display a template without running it."""

from dataclasses import dataclass

from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.template.document import plain
from stoker.template.environment import merge_environments
from stoker.template.file_cache import load_cached
from stoker.template.limits import Limits
from stoker.template.parameters import Parameter
from stoker.template.source_files import SourceFiles
from stoker.template.versions import TemplateVersion


@dataclass(frozen=True, slots=True)
class Outline:
    """Values are not masked. `Parameter.hidden` says which must not be shown."""

    template: dict[str, Value]
    version: TemplateVersion
    description: str
    parameters: dict[str, Parameter]
    parameter_groups: list[Value]
    outputs: dict[str, str]
    """The description of each output."""
    environment: dict[str, Value]
    """All of the environments and the Source's own parameters, merged."""


def outline(source: Source) -> Outline:
    """Raises `TemplateError` only if the root file is not a template. `check` finds the rest."""
    source_files = SourceFiles(source)
    try:
        template = source_files.template(source.template)
    except TemplateError as error:
        raise TemplateError(map(source_files.quoted, error.diagnostics)) from None
    return Outline(
        plain(template.document.root),
        template.version,
        template.description,
        template.parameters,
        template.parameter_groups,
        {name: output.description for name, output in template.outputs.items()},
        merge_environments(source_files, template.parameters).as_data(),
    )


def json_parameters(source: Source) -> set[str]:
    return SourceFiles(source).template(source.template).json_parameters


def read_data(text: str, name: str) -> Value:
    """Parse untrusted YAML or JSON with the same rules and limits as a template."""
    return plain(load_cached(name, text, Limits.current()).document.root)
