"""Every resource type goes through the same lifecycle. The cases are in cases/, by family."""

import os
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from stoker.sandbox import Fault
from tests.resources.lifecycle.trial import Trial

THOROUGH = bool(os.environ.get("STOKER_TEST_THOROUGH"))
"""On the lab, also lose each create reply, and make the changes that are left out for speed."""

MODULES = sorted(file.stem for file in Path(__file__).with_name("cases").glob("*.py"))
CASES = {
    f"{module}: {case.name}": case
    for module in MODULES
    for case in import_module(f"tests.resources.lifecycle.cases.{module}").CASES
}


def cases(where=lambda case: True):
    chosen = {name: case for name, case in CASES.items() if where(case)}
    return pytest.mark.parametrize("case", chosen.values(), ids=list(chosen))


@pytest.fixture
def trial(case):
    with closing(Trial(case)) as trial:
        yield trial


@cases()
def test_minimal_then_full(trial, case):
    trial.up()
    trial.verify()
    if case.full:
        trial.up(case.full)
    trial.verify(case.expect)
    assert trial.foreseen_blockers() == {}
    trial.down()
    assert trial.wire.refused == []


@pytest.mark.parametrize(
    ("case", "change"),
    [
        pytest.param(case, change, id=f"{name}: {change.name}")
        for name, case in CASES.items()
        for change in case.changes
    ],
)
def test_change(trial, case, change):
    trial.up(case.full)
    trial.change(change)
    trial.down()
    assert trial.wire.refused == []


@cases(lambda case: case.tampering)
def test_drift_is_noticed_and_repaired(trial, case):
    trial.up(case.full)
    trial.tamper()
    trial.verify(case.expect)
    trial.down()
    assert trial.wire.refused == []


@cases()
@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.LATE])
def test_every_write_goes_unanswered_once(trial, case, fault):
    seen = set()

    def is_new(request):
        key = (request.method, request.path, request.body)
        return request.is_write and key not in seen and not seen.add(key)

    trial.sandbox.faults.inject(fault, when=is_new, times=float("inf"), seconds=0.5)
    trial.up(case.full)
    trial.sandbox.land_late_requests()
    trial.verify(case.expect)
    with closing(Trial(case)) as undisturbed:
        undisturbed.up(case.full)
        assert _census(trial) == _census(undisturbed)
    trial.down()


def _census(trial):
    return {kind: len(rows) for kind, rows in trial.leftovers().items()}


@cases()
def test_deleted_from_outside(case, tmp_path):
    with closing(Trial(case, folder=tmp_path)) as trial:
        trial.up(case.full)
        whole = _census(trial)
        with trial.forgetting():
            trial.down()
        assert not whole or "missing" in {each.state for each in trial.world.drift()}
        trial.up(case.full, repair=True)
        trial.verify()
        assert _census(trial) == whole
        with trial.forgetting():
            trial.down()
        trial.down()


@pytest.mark.lab
@pytest.mark.timeout(900)
@cases(lambda case: case.on_lab)
def test_on_the_lab(case, lab_clouds):
    account = yaml.safe_load(lab_clouds.read_text())["clouds"][case.user]
    with closing(Trial(case, lab=account)) as trial:
        trial.wire.loses_creations = THOROUGH
        trial.up(case.full)
        trial.wire.loses_creations = False
        trial.verify(case.expect)
        if case.tampering:
            trial.tamper()
        for number, change in enumerate(each for each in case.changes if each.on_lab or THOROUGH):
            if number:
                trial.up(case.full)
            trial.change(change)
        trial.down()
        assert trial.wire.refused == []
