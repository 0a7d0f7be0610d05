"""Gathers a stack's files, from the disk and the network or from what the stack already has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from stoker.model.errors import StokerError
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.template import gather, outline, read_data, read_location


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
    still_wanted = outline(source).parameters.keys()
    for location in environments:
        environment = read_data(source.files[location], location)
        if isinstance(environment, dict) and isinstance(environment.get("parameters"), dict):
            still_wanted -= environment["parameters"].keys()
    inherited = {k: v for k, v in earlier.parameters.items() if k in still_wanted}
    return replace(source, parameters={**inherited, **parameters})
