"""Finds the environments and parameters of a stack's last run that a new source lacks.

A file is recognised by its text or its location, so it may be renamed, or its checkout moved.
"""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from urllib.parse import unquote, urlsplit

from stoker.model.errors import TemplateError
from stoker.model.shell import shell_option
from stoker.model.stack import ProjectInputs, Source
from stoker.model.values import Value, dumps
from stoker.template import outline, read_data
from stoker.template.locations import is_remote, is_url


@dataclass(frozen=True, slots=True)
class Input:
    name: str
    """A parameter's name, or an environment's location."""
    is_file: bool

    def __str__(self) -> str:
        if self.is_file and self.name.startswith("("):
            return "the environment that was sent to the API"
        return shell_option("-e" if self.is_file else "-P", self.name)


class EarlierInputs:
    """Raises `TemplateError` if the new source has no valid root template."""

    def __init__(self, earlier: Source, source: Source) -> None:
        self._earlier, self._source = earlier, source
        self._declared = outline(source).parameters.keys()
        self._counterparts = _pair_files(earlier, source)
        kept = {
            old: new
            for old, new in self._counterparts.items()
            if _is_same_file(earlier, old, source, new)
        }
        new_files = [location for location in source.environments if location not in kept.values()]
        before, now = file_values(earlier, earlier.environments), file_values(source, new_files)
        moved_to_file = {name for name, value in now.items() if value != before.get(name)}
        # Taking an input out of the project file is an edit to a file that is still given.
        edited = (source.project and earlier.project) or ProjectInputs()
        self.absent = [
            *(
                Input(location, True)
                for location in dict.fromkeys(earlier.environments)
                if location not in kept and location not in edited.environments
            ),
            *(
                Input(name, False)
                for name, value in earlier.parameters.items()
                if value is not None and name in self._declared
                if name not in source.parameters and name not in moved_to_file
                if name not in edited.parameters
            ),
        ]

    def restored(self, inputs: Collection[Input]) -> Source:
        """The new source with these inputs given again, each at its earlier precedence."""
        earlier, source = self._earlier, self._source
        files, environments = {**earlier.files, **source.files}, list(source.environments)
        position = 0
        for old in earlier.environments:
            new = self._counterparts.get(old)
            if new is not None:
                position = environments.index(new)
            if Input(old, True) in inputs:
                # The suffix keeps the folder, from which the file's references start.
                key = f"{old}#earlier"
                files[key] = self._without_undeclared_parameters(old)
                environments.insert(position, key)
                position += 1
            if new is not None:
                position += 1
        parameters = {
            given.name: earlier.parameters[given.name] for given in inputs if not given.is_file
        }
        return replace(
            source,
            files=files,
            environments=environments,
            parameters={**parameters, **source.parameters},
        )

    def _without_undeclared_parameters(self, location: str) -> str:
        environment = _read(self._earlier, location)
        given = _section(environment, "parameters")
        declared = {name: value for name, value in given.items() if name in self._declared}
        return json.dumps({**environment, "parameters": declared}, ensure_ascii=False)


def file_values(
    source: Source,
    locations: Sequence[str],
    sections: Sequence[str] = ("parameter_defaults", "parameters"),
) -> dict[str, Value]:
    """The value that these environments of the source give to each parameter."""
    environments = [_read(source, location) for location in locations]
    return {
        name: value
        for section in sections
        for environment in environments
        for name, value in _section(environment, section).items()
        if value is not None
    }


def _pair_files(earlier: Source, source: Source) -> dict[str, str]:
    """For each earlier environment, the same file or else the new file that is most like it."""
    before = {
        location: dict(_entries(_read(earlier, location))) for location in earlier.environments
    }
    after = {location: dict(_entries(_read(source, location))) for location in source.environments}
    similarity = {
        (old, new): (
            earlier.files.get(old) == source.files.get(new),
            _is_same_location(earlier, old, source, new),
            len(before[old].items() & after[new].items()),
            len(before[old].keys() & after[new].keys()),
        )
        for old, new in product(before, after)
    }
    pairs: dict[str, str] = {}
    for old, new in sorted(similarity, key=similarity.__getitem__, reverse=True):
        if any(similarity[old, new]) and old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs


def _is_same_file(earlier: Source, old: str, source: Source, new: str) -> bool:
    same_text = earlier.files.get(old) == source.files.get(new)
    return same_text or _is_same_location(earlier, old, source, new)


def _is_same_location(earlier: Source, old: str, source: Source, new: str) -> bool:
    """The same path, or the same path from the template's folder."""
    if is_remote(old) or is_remote(new):
        return old == new
    return _path(old) == _path(new) or _from_template(earlier, old) == _from_template(source, new)


def _from_template(source: Source, location: str) -> str:
    return os.path.relpath(_path(location), os.path.dirname(_path(source.template)))


def _path(location: str) -> str:
    return os.path.abspath(unquote(urlsplit(location).path) if is_url(location) else location)


def _entries(data: Value, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _entries(value, (*path, key))
    else:
        yield path, dumps(data)


def _read(source: Source, location: str) -> dict[str, Value]:
    """A broken file counts as empty here. Planning reports its errors."""
    try:
        data = read_data(source.files.get(location, ""), location)
    except TemplateError:
        return {}
    return data if isinstance(data, dict) else {}


def _section(environment: dict[str, Value], name: str) -> dict[str, Value]:
    section = environment.get(name)
    return section if isinstance(section, dict) else {}
