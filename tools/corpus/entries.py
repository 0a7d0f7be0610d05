"""A corpus of other people's templates: a folder with an index.jsonl, one line for each."""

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
        """It stands alone, and Heat would begin to create it."""
        return not self.facts["nested"] and self.facts["create_verdict"] == "accepted"

    def source(self) -> Source:
        facts = self.facts
        environments = [str(self.folder / each) for each in facts["environment"] or ()]
        values = {**(facts["cloud_overrides"] or {}), **(facts["parameters"] or {})}
        return gather(str(self.folder / self.path), environments, values, read=self._read)

    def _read(self, location: str) -> bytes:
        """Only from the corpus: templates name URLs, and none is to be fetched."""
        url = urlsplit(location)
        file = Path(unquote(url.path) if url.scheme else location).resolve()
        if url.scheme not in ("", "file") or not file.is_relative_to(self.folder):
            raise OSError("it is not in the corpus")
        return file.read_bytes()


def entries(folder: Path) -> list[Entry]:
    lines = (folder / "index.jsonl").read_text().splitlines()
    return [Entry(folder.resolve(), json.loads(line)) for line in lines]
