"""The hook that .pre-commit-hooks.yaml defines, run as pre-commit runs it."""

import re
from pathlib import Path

import pytest
import yaml

from tests.report.samples import FAILING
from tests.support.world import hot, resource

[HOOK] = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
MISTAKEN = FAILING.replace("fail:", "fial:")


@pytest.fixture
def commit(stoker):
    def commit(files, status):
        for name, content in files.items():
            assert re.search(HOOK["files"], name)
            if isinstance(content, bytes):
                Path(name).write_bytes(content)
            else:
                stoker.write(content, name)
        return stoker(f"{HOOK['entry'].removeprefix('stoker ')} {' '.join(files)}", status).stdout

    return commit


def test_environments_and_other_files_are_passed_over(commit):
    others = {
        "env.yaml": "parameters: {size: 3}\n",
        "chart.yml": "{{ not yaml }}: [\n# heat_template_version: none\n",
        "package.json": {"name": "x"},
    }
    assert "0 templates" in commit(others, 0)
    assert "2 templates" in commit({**others, "a.yaml": FAILING, "b.json": hot({})}, 0)


def test_a_mistake_in_a_nested_template_is_told_once(commit):
    parent = hot({"inner": resource("inner.yaml")})
    said = commit({"outer.yaml": parent, "env.yaml": "{}", "inner.yaml": MISTAKEN}, 1)
    assert said.count("inner.yaml:7") == 1 and said.endswith("1 error.\n")


@pytest.mark.parametrize(
    "content",
    [MISTAKEN.encode("utf-8-sig"), MISTAKEN.encode("utf-16"), f"{FAILING}  [".encode()],
    ids=["byte order mark", "UTF-16", "not YAML"],
)
def test_a_template_is_recognised_however_it_was_saved(commit, content):
    assert "error" in commit({"a.yaml": content}, 1)


def test_several_files_need_the_option(stoker):
    assert "with -e" in stoker("check main.yaml env.yaml", 2).stderr
