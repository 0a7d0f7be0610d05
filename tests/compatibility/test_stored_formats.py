"""The data that a release stored opens in full in every later release.

Each folder holds examples/three-tier.yaml, brought up in the sandbox with `size=1`, its export, and
a saved plan for `size=2`. Never change a folder: add one when a format changes.
"""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from stoker.cli.app import stoker as command_line
from stoker.sandbox import Sandbox


@pytest.fixture(params=sorted(folder.name for folder in Path(__file__).parent.glob("format-*")))
def stored(request, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).parent / request.param, tmp_path / "stored")
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{folder}/state.db")
    return folder


def stoker(*words):
    result = CliRunner().invoke(command_line, [*map(str, words)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_stack_is_unchanged_applies_its_saved_plan_and_is_deleted(stored):
    stoker("plan", "shop", "--existing", "--sandbox", "--exit-code")
    stoker("drift", "shop", "--sandbox", "--exit-code")
    stoker("up", "shop", "--plan", stored / "grow.plan", "--sandbox")
    assert len(json.loads(stoker("outputs", "shop", "servers"))) == 2
    stoker("down", "shop", "--sandbox", "--yes")
    sandbox = Sandbox(stored / "sandbox.db")
    assert sandbox.inventory() == {}
    sandbox.close()


def test_the_export_restores(stored, monkeypatch):
    before = stoker("resources", "shop", "--nested", "--json")
    monkeypatch.setenv("STOKER_STATE", f"sqlite:///{stored}/other.db")
    stoker("state", "restore", stored / "shop.export", "--key-file", stored / "state.db.key")
    assert stoker("resources", "shop", "--nested", "--json") == before
