"""Masks the secrets in whole files, and keeps every line in its place."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

import yaml

from stoker.model.errors import TemplateError
from stoker.model.resource import TypeCatalogue
from stoker.model.schema import Property
from stoker.model.scrub import scrub, secret_texts
from stoker.model.stack import Source
from stoker.model.values import MASK, Secret, Value
from stoker.template.document import plain
from stoker.template.issues import TemplateIssue
from stoker.template.parser import VERSION_KEYS
from stoker.template.source_files import LINE_END, SourceFiles


def split_lines(text: str) -> list[str]:
    lines = LINE_END.split(text.removeprefix("\ufeff"))
    return lines if lines[-1] else lines[:-1]


class FileMasker:
    """A parameter or a value that is secret in any of the sources is masked in all of them."""

    def __init__(
        self, sources: Sequence[Source], secrets: Collection[str], catalogue: TypeCatalogue
    ) -> None:
        self._catalogue = catalogue
        self._files = {id(source): SourceFiles(source) for source in sources}
        self.hidden_names = set[str]().union(*(it.hidden_names for it in self._files.values()))
        for source in sources:
            self.hidden_names |= {n for n, v in source.parameters.items() if isinstance(v, Secret)}
        values = [value for files in self._files.values() for value in self._secret_values(files)]
        for text in [value for value in values if isinstance(value, str)]:
            with suppress(ValueError, RecursionError):
                values.append(json.loads(text))
        self.secrets = {*secrets, *secret_texts(map(Secret, values))}
        self._stripped = {secret.strip() for secret in self.secrets} - {""}

    def lines(self, source: Source, name: str) -> list[str]:
        """One line for each of `split_lines`."""
        files, text = self._files[id(source)], source.files[name]
        real = split_lines(text)
        lines = list(real)
        if name in source.environments or any(key in text for key in VERSION_KEYS):
            masked = files.masked_lines(name, files.public_names - self.hidden_names)
            lines = [*masked, *[MASK] * len(real)][: len(real)]
            self._mask_scalars(text, lines)
        # Each line is masked alone, so a secret of several lines counts as several secrets.
        secrets = set(self.secrets)
        for secret in self.secrets:
            parts = list(filter(None, map(str.strip, split_lines(secret))))
            if all(part in text for part in parts):
                secrets.update(parts)
        secrets = {secret for secret in secrets if not LINE_END.search(secret)}
        lines = scrub("\n".join(lines), secrets).split("\n")
        # An environment's comments come back empty. They may hold an old password.
        blanks = [MASK if line.strip(" \t-,[]{}") else line for line in real]
        return [shown or blank for shown, blank in zip(lines, blanks, strict=False)]

    def _mask_scalars(self, text: str, lines: list[str]) -> None:
        """YAML can spell a secret with escapes, or fold it over several lines."""
        spans = []
        with suppress(yaml.YAMLError, UnicodeError):
            for event in yaml.parse(text.removeprefix("\ufeff"), yaml.CSafeLoader):
                if isinstance(event, yaml.ScalarEvent) and event.value.strip() in self._stripped:
                    spans.append((event.start_mark, event.end_mark))
        for start, end in reversed(spans):
            assert start and end
            for number in range(start.line, min(end.line + bool(end.column), len(lines))):
                line = lines[number]
                first = start.column if number == start.line else len(line) - len(line.lstrip())
                rest = line[end.column :] if number == end.line else ""
                lines[number] = line[:first] + MASK + rest if first < len(line) else line

    def _secret_values(self, files: SourceFiles) -> Iterator[Value]:
        """The values that the files give to hidden parameters and secret properties."""
        given: list[Value] = [files.source.parameters]
        for name in files.source.environments:
            with suppress(TemplateError):
                root = plain(files.document(name).root)
                given += root.values() if isinstance(root, dict) else ()
        for section in given:
            if isinstance(section, Mapping):
                yield from (section[name] for name in self.hidden_names & section.keys())
        for template in files.all_templates():
            parameters = template.parameters.values()
            yield from (it.default for it in parameters if it.name in self.hidden_names)
            for value in self._secret_properties(plain(template.document.root)):
                yield from _literals(value, files, template.document.file)

    def _secret_properties(self, root: Value) -> Iterator[Value]:
        """Looks at any depth, so that it finds the members of groups too."""
        pending, seen = [root], set()
        while pending:
            node = pending.pop()
            if not isinstance(node, dict | list) or id(node) in seen:
                continue
            seen.add(id(node))
            pending += node.values() if isinstance(node, dict) else node
            if not isinstance(node, dict):
                continue
            given = node.get("properties", node.get("Properties"))
            if isinstance(given, dict):
                type = self._catalogue.get(str(node.get("type", node.get("Type"))))
                if type is None:
                    yield from (given[name] for name in self.hidden_names & given.keys())
                else:
                    yield from _secret_parts(given, Property(keys=type.schema.properties))


def _secret_parts(value: Value, schema: Property) -> Iterator[Value]:
    if schema.secret:
        yield value
    elif schema.keys and isinstance(value, dict):
        for name in schema.keys.keys() & value.keys():
            yield from _secret_parts(value[name], schema.keys[name])
    elif schema.items and isinstance(value, list):
        for item in value:
            yield from _secret_parts(item, schema.items)


def _literals(value: Value, files: SourceFiles, origin: str) -> Iterator[Value]:
    """The texts in a value. The arguments of a lookup, such as `get_param`, are only names."""
    if isinstance(value, list):
        for item in value:
            yield from _literals(item, files, origin)
    elif not isinstance(value, dict):
        yield value
    elif isinstance(reference := value.get("get_file"), str):
        with suppress(TemplateIssue):
            yield files.source.files[files.find(reference, (origin,))]
    elif not value.keys() & {"get_param", "get_attr", "get_resource", "Ref", "Fn::GetAtt"}:
        yield from _literals(list(value.values()), files, origin)
