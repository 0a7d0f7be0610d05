"""Each lifecycle case is copied, and its changes are planned and run as on the original."""

from contextlib import closing

import pytest
import yaml

from tests.rehearsal.comparing import compare
from tests.resources.lifecycle.all_cases import CASES
from tests.resources.lifecycle.runner import CaseRunner
from tests.support.world import hot

pytestmark = pytest.mark.full

ONE_FILE = {name: case for name, case in CASES.items() if not case.files}


def compare_all(runner, case):
    runner.up()
    full = runner.template([case.full])
    assert compare(runner.world, full)[1] == "ok"
    for change in case.changes:
        if (change.on_lab or runner.sandbox) and not change.signals:
            compare(runner.world, runner.template([case.full, change.patch]), earlier=full)
    compare(runner.world, hot({}))


@pytest.mark.parametrize("case", ONE_FILE.values(), ids=list(ONE_FILE))
def test_on_the_sandbox(case):
    with closing(CaseRunner(case)) as runner:
        compare_all(runner, case)


@pytest.mark.lab
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "name", [name for name, case in ONE_FILE.items() if case.on_lab and not case.optional]
)
def test_on_the_lab(name, lab_clouds):
    case = CASES[name]
    entry = yaml.safe_load(lab_clouds.read_text())["clouds"][case.user]
    with closing(CaseRunner(case, lab=entry)) as runner:
        compare_all(runner, case)
