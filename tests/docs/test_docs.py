"""The manual's commands run, its examples rehearse, and its links and paths exist."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.manual import PAGES, ROOT, blocks, code_spans

EXAMPLES = sorted(path.name for path in ROOT.glob("examples/*.yaml") if ".test." not in path.name)
EXAMPLES += ["autoscaling/site.yaml", "load-balanced/site.yaml"]


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*command):
        environment = {**os.environ, "PATH": path}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.full
def test_the_tutorial(run):
    output = run("sh", "-exc", "".join(blocks("docs/tutorial.md", "sh")))
    assert "DATA WILL BE LOST" in output and "shop DELETE_COMPLETE" in output
    assert "is used by stack dev" in output and "remove data from `protect`" in output
    assert re.search(r"✓ network +DELETE_COMPLETE", output) and "dev-example" not in re.sub(
        r"(?m)^\+ export.*", "", output
    )


def test_the_readmes_stoker_commands(run):
    lines = "".join(blocks("README.md", "sh")).splitlines()
    commands = [line for line in lines if line.startswith("stoker ")]
    output = run("sh", "-exc", "\n".join(commands))
    shown = re.search(r"prints:\n\n```\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    assert shown in output and "DELETE_COMPLETE" in output


def test_the_python_example(run):
    [example] = blocks("docs/python-api.md", "python")
    assert "CREATE_COMPLETE {'url': 'http://" in run(sys.executable, "-c", example)


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_rehearses_with_no_warning(run, example):
    run("stoker", "check", "--strict", f"examples/{example}")
    assert "left nothing" in run("stoker", "rehearse", "-t", f"examples/{example}")


def test_every_link_leads_to_a_page_and_every_page_is_linked_to():
    linked = set()
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), f"{page.name} links to {target}"
            linked.add(path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
                slugs = [
                    re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
                    for heading in headings
                ]
                assert anchor in slugs, f"{page.name} links to {target}#{anchor}"
    assert set(PAGES[1:]) <= linked


def test_every_source_path_in_the_manual_exists():
    bases = [ROOT, ROOT / "src", ROOT / "src/stoker"]
    folders = "src|stoker|tests|tools|benchmarks|examples"
    packages = "|".join(path.parent.name for path in ROOT.glob("src/stoker/*/__init__.py"))
    paths = {
        word
        for page in PAGES
        for span in code_spans(page.read_text())
        for word in span.split()
        if re.fullmatch(rf"({folders}|{packages})/[\w./-]*", word)
    }
    assert paths
    assert [path for path in paths if not any((base / path).exists() for base in bases)] == []
