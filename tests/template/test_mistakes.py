"""Each template in mistakes/ says, in comments, exactly what `check` must report and where.

# error: WORDS OF THE MESSAGE | WORDS OF THE SUGGESTION
"""

import re
from pathlib import Path

import pytest

from stoker.template import check, gather
from tests.support.templates import CATALOGUE

FOLDER = Path(__file__).parent / "mistakes"
ANNOTATION = re.compile(r"# (error|warning): (.*?) \| (.*?)(?= # |$)")


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.yaml")), ids=lambda file: file.stem)
def test_every_mistake_is_reported_once_at_its_line(file):
    source = gather(str(file))
    surplus, missing = check(source, CATALOGUE), []
    for name, text in source.files.items():
        for number, line in enumerate(text.splitlines(), 1):
            for severity, message, suggestion in ANNOTATION.findall(line):
                matching = [
                    each
                    for each in surplus
                    if (each.position.file, each.position.line) == (name, number)
                    and (each.severity, each.source_line) == (severity, line)
                    and message in each.message
                    and suggestion in each.suggestion
                ]
                if matching:
                    surplus.remove(matching[0])
                else:
                    missing.append(f"{number}: {line}")
    assert not missing and not surplus, "\n".join([*missing, *map(str, surplus)])
