"""Inputs that `gather` does not read: a stack's stored source, and the file of a parameter."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from stoker.model.errors import StokerError, TemplateError
from stoker.model.stack import Source
from stoker.model.values import Secret, Value, has_secret
from stoker.operations.earlier_inputs import file_values
from stoker.template import Limits, gather, outline, read_location
from stoker.template.issues import TemplateIssue
from stoker.template.loader import decode


def gather_onto(
    earlier: Source,
    template: str | None,
    environments: Sequence[str],
    parameters: Mapping[str, Value],
) -> Source:
    """The earlier source, overridden by the new inputs. Files not given are not read again."""
    kept = [location for location in earlier.environments if location not in environments]
    given = {template, *environments}

    def read(location: str) -> bytes:
        stored = None if location in given else earlier.files.get(location)
        if stored is not None and (template is None or location in kept):
            return stored.encode()
        try:
            return read_location(location)
        except (OSError, StokerError):
            if stored is None:
                raise
            return stored.encode()

    source = gather(template or earlier.template, [*kept, *environments], parameters, read=read)
    declared = outline(source).parameters
    before = file_values(earlier, earlier.environments)
    # A new value in a given file replaces an earlier parameter, which is then stored as None.
    in_files = file_values(source, environments, ["parameters"])
    replaced = {name for name, value in in_files.items() if value != before.get(name)}
    inherited = {
        name: None if name in replaced else value
        for name, value in earlier.parameters.items()
        if name in declared and value is not None
    }
    values = {name: value for name, value in in_files.items() if name in replaced} | {**parameters}
    # A value that replaces a secret is secret too, whether or not the template hides it.
    secrets = {
        name: Secret(value)
        for name, value in values.items()
        if value is not None and name in declared and has_secret(earlier.parameters.get(name))
    }
    kept_names = inherited.keys() - replaced - parameters.keys()
    project = earlier.project and earlier.project.keeping(kept_names)
    operators = earlier.global_types.files if earlier.global_types else ()
    return replace(
        source,
        files={**source.files, **{name: earlier.files[name] for name in operators}},
        parameters={**inherited, **parameters, **secrets},
        project=project,
        global_types=earlier.global_types,
    )


def read_parameter_file(name: str, path: str) -> str:
    try:
        return read_value_file(path)
    except TemplateIssue as issue:
        raise TemplateError([issue.at(None, f"the parameter {name}")]) from None


def read_value_file(path: str) -> str:
    """The whole text, with its last newline. Raises `TemplateIssue`."""
    limits = Limits.current()
    try:
        content = read_location(path)
        if len(content) > limits.file_bytes:
            raise limits.exceeded("file_bytes", "it is larger than {} bytes")
        return decode(content)
    except OSError as error:
        reason = error.strerror or error
        raise TemplateIssue(f"cannot read {path}: {reason}", "check the path") from None
    except TemplateIssue as issue:
        raise TemplateIssue(f"cannot read {path}: {issue.message}", issue.suggestion) from None
