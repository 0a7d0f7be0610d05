"""Gathers a stack's files, from the disk and the network or from what the stack already has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from stoker.model.errors import StokerError
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.operations.earlier_inputs import file_values
from stoker.template import gather, outline, read_location


def gather_onto(
    earlier: Source,
    template: str | None,
    environments: Sequence[str],
    parameters: Mapping[str, Value],
) -> Source:
    """The earlier source with what is newly given on top. What is not given is not read again."""
    kept = [each for each in earlier.environments if each not in environments]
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
    # A value that a given file brings anew replaces an earlier parameter. None records that.
    replaced = {
        name
        for name, value in file_values(source, environments, ["parameters"]).items()
        if value != before.get(name)
    }
    inherited = {
        name: None if name in replaced else value
        for name, value in earlier.parameters.items()
        if name in declared and value is not None
    }
    return replace(source, parameters={**inherited, **parameters})
