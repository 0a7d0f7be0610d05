"""Reads a corpus of public templates: a folder whose index.jsonl has one line per template."""

import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from stoker.stacks import Source
from stoker.template import gather


@dataclass(frozen=True)
class Entry:
    folder: Path
    facts: dict

    @property
    def path(self) -> str:
        return self.facts["path"]

    @property
    def repository(self) -> str:
        return self.path.partition("/")[0]

    @property
    def is_measured(self) -> bool:
        """True if no other template includes this one, and Heat accepts its create request."""
        return not self.facts["nested"] and self.facts["create_verdict"] == "accepted"

    def source(self) -> Source:
        facts = self.facts
        environments = [str(self.folder / name) for name in facts["environment"] or ()]
        values = {**(facts["cloud_overrides"] or {}), **(facts["parameters"] or {})}
        return gather(str(self.folder / self.path), environments, values, read=self._read)

    def _read(self, location: str) -> bytes:
        """Read only files in the corpus. URLs in the templates must not be fetched."""
        url = urlsplit(location)
        file = Path(unquote(url.path) if url.scheme else location).resolve()
        if url.scheme not in ("", "file") or not file.is_relative_to(self.folder):
            raise OSError("it is not in the corpus")
        return file.read_bytes()


def entries(folder: Path) -> list[Entry]:
    lines = (folder / "index.jsonl").read_text().splitlines()
    return [Entry(folder.resolve(), json.loads(line)) for line in lines]
