"""Collects a template and everything that it refers to, as python-heatclient does."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence

from stoker.model.errors import StokerError, TemplateError
from stoker.model.stack import Source
from stoker.model.values import Value
from stoker.template.file_cache import load_cached
from stoker.template.issues import OverLimit, TemplateIssue
from stoker.template.limits import Limits
from stoker.template.loader import decode
from stoker.template.locations import TEMPLATE_ENDINGS, is_remote, join, read_location
from stoker.template.parser import VERSION_KEYS, is_template
from stoker.template.registry import registry_files
from stoker.template.scripts import as_text


def gather(
    template: str,
    environments: Sequence[str] = (),
    parameters: Mapping[str, Value] = {},
    *,
    read: Callable[[str], bytes] = read_location,
) -> Source:
    """Raises `TemplateError` if the template or an environment cannot be read.

    An unreadable file that they refer to is reported later, at the line that needs the file.
    """
    source = Source(template, {}, list(environments), dict(parameters))
    gatherer = _Gatherer(source, read)
    problems = []
    for location in (template, *environments):
        try:
            source.files[location] = decode(gatherer.fetch(location))
        except TemplateIssue as issue:
            problems.append(issue.at(None, f"cannot read {location}"))
    if problems:
        raise TemplateError(problems)
    gatherer.follow_all()
    return source


class _Gatherer:
    def __init__(self, source: Source, read: Callable[[str], bytes]) -> None:
        self._source = source
        self._read = read
        self._limits = Limits.current()
        self._unscanned = deque([source.template])

    def fetch(self, location: str) -> bytes:
        try:
            content = self._read(location)
        except StokerError as error:
            raise TemplateIssue(error.message, error.hint) from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or str(error) or "it does not exist"
            raise TemplateIssue(reason, "check the path") from None
        if len(content) > self._limits.file_bytes:
            raise self._limits.exceeded("file_bytes", "it is larger than {} bytes")
        return content

    def follow_all(self) -> None:
        for environment in self._source.environments:
            root = self._parse(environment)
            registry = root.get("resource_registry") if isinstance(root, dict) else None
            for location in registry_files(registry, environment):
                self._add(location, environment, as_template=True)
        while self._unscanned:
            origin = self._unscanned.popleft()
            for reference, as_template in _references(self._parse(origin)):
                self._add(join(origin, reference), origin, as_template=as_template)

    def _parse(self, location: str) -> Value:
        """Return None for a file that cannot be parsed. The error is reported when the file is
        used.
        """
        try:
            return load_cached(location, self._source.files[location], self._limits).document.root
        except TemplateError:
            return None

    def _add(self, location: str, origin: str, *, as_template: bool) -> None:
        files, unreadable = self._source.files, self._source.unreadable
        if location in files or location in unreadable:
            return
        if len(files) + len(unreadable) >= self._limits.files:
            over_limit = self._limits.exceeded("files", "more than {} files are referred to")
            raise TemplateError([over_limit.at(None, origin)])
        try:
            if is_remote(origin) and not is_remote(location):
                raise TemplateIssue("a file from the network may not read local files")
            content = self.fetch(location)
            text = decode(content) if as_template else self._template_text(location, content)
        except TemplateIssue as issue:
            advice = f"; {issue.suggestion}" if isinstance(issue, OverLimit) else ""
            unreadable[location] = issue.message + advice
            return
        if text is None:
            files[location] = as_text(content)
        else:
            files[location] = text
            self._unscanned.append(location)

    def _template_text(self, location: str, content: bytes) -> str | None:
        """The text, if the file is a template. `get_file` can pass one to a nested stack."""
        with contextlib.suppress(TemplateIssue, TemplateError):
            text = decode(content)
            if any(key in text for key in VERSION_KEYS) and is_template(
                load_cached(location, text, self._limits).document
            ):
                return text
        return None


def _references(root: Value) -> Iterator[tuple[str, bool]]:
    """Yield the name of each file that is referred to, and whether it must be a template."""
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if not isinstance(node, dict | list) or id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, list):
            pending += node
            continue
        pending += node.values()
        if isinstance(name := node.get("get_file"), str):
            yield name, False
        if isinstance(url := node.get("TemplateURL"), str):
            yield url, True
        chained = node.get("resources")
        for name in (
            node.get("type"),
            node.get("Type"),
            *(chained if chained and isinstance(chained, list) else ()),
        ):
            if isinstance(name, str) and name.endswith(TEMPLATE_ENDINGS):
                yield name, True
