"""Each template in invalid/ says, in comments, exactly what `check` must report and where.

# error: WORDS OF THE MESSAGE | WORDS OF THE SUGGESTION
"""

import re
from pathlib import Path

import pytest

from stoker.template import check, gather
from tests.support.templates import CATALOGUE

FOLDER = Path(__file__).parent / "invalid"
ANNOTATION = re.compile(r"# (error|warning): (.*?) \| (.*?)(?= # |$)")


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.yaml")), ids=lambda file: file.stem)
def test_every_issue_is_reported_once_at_its_line(file):
    source = gather(str(file))
    unexpected, missing = check(source, CATALOGUE), []
    for name, text in source.files.items():
        for number, line in enumerate(text.splitlines(), 1):
            for severity, message, suggestion in ANNOTATION.findall(line):
                matching = [
                    diagnostic
                    for diagnostic in unexpected
                    if (diagnostic.position.file, diagnostic.position.line) == (name, number)
                    and (diagnostic.severity, diagnostic.source_line) == (severity, line)
                    and message in diagnostic.message
                    and suggestion in diagnostic.suggestion
                ]
                if matching:
                    unexpected.remove(matching[0])
                else:
                    missing.append(f"{number}: {line}")
    assert not missing and not unexpected, "\n".join([*missing, *map(str, unexpected)])
