"""The manual's commands run, its examples rehearse, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = [*sorted(each.name for each in ROOT.glob("examples/*.yaml")), "load-balanced/site.yaml"]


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


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def test_the_tutorial(run):
    output = run("sh", "-exc", "".join(blocks("docs/tutorial.md", "sh")))
    assert "DATA WILL BE LOST" in output and "shop DELETE_COMPLETE" in output


def test_the_readmes_stoker_commands(run):
    lines = "".join(blocks("README.md", "sh")).splitlines()
    commands = [each for each in lines if each.startswith("stoker ")]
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
                    re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
                ]
                assert anchor in slugs, f"{page.name} links to {target}#{anchor}"
    assert set(PAGES[1:]) <= linked
