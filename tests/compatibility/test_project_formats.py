"""A project's links, secrets, protections and saved plans work in every later release.

Each folder holds the stacks of its stoker.yaml, brought up in the sandbox with `word: first`, and a
saved plan of all stacks for `word: second`. Never change a folder: add one when a format changes.
"""

import shutil
from pathlib import Path

import pytest

from tests.cli.conftest import stoker

__all__ = ["stoker"]

FOLDERS = sorted(Path(__file__).parent.glob("project-format-*"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_project_applies_its_saved_plan(stoker, folder, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{tmp_path}/state.db")
    monkeypatch.setenv("APP_KEY", "stored-secret-key")
    stoker("up --all --plan all.plan --sandbox")
    assert stoker.json("outputs app") == {"word": "second", "key": "stored-secret-key"}
    assert [revision["revision"] for revision in stoker.json("history app")] == [1, 2]
    Path("stoker.yaml").unlink()
    assert "stored-secret-key" not in stoker("show app").output
    assert "protected" in stoker("down base --sandbox --yes", 1).output
    assert "app" in stoker("down base --retain held --sandbox --yes", 1).output
