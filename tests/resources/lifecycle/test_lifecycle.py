"""Every resource type goes through the same lifecycle. The cases are in cases/, by family."""

from contextlib import closing

import pytest
import yaml

from stoker.sandbox import Fault
from tests.resources.lifecycle.all_cases import CASES, THOROUGH
from tests.resources.lifecycle.runner import CaseRunner
from tests.resources.lifecycle.traits import traits_for
from tests.support.object_stores import on_each_gateway


def cases(where=lambda case: True):
    chosen = {name: case for name, case in CASES.items() if where(case)}
    return pytest.mark.parametrize("case", chosen.values(), ids=list(chosen))


@pytest.fixture
def traits(case, request):
    """Each test has its own kind of cloud. One test of each case keeps the plain sandbox."""
    if request.function is test_minimal_then_full:
        return []
    traits = traits_for(case, request.node.name)
    print("The sandbox's traits:", traits)
    return traits


@pytest.fixture
def runner(case, traits):
    with closing(CaseRunner(case, traits=traits)) as runner:
        yield runner


@cases()
def test_minimal_then_full(runner, case):
    runner.up()
    runner.verify()
    if case.full:
        runner.up(case.full)
    runner.verify(case.expect)
    assert runner.foreseen_blockers() == {}
    runner.down()
    assert runner.wire.refused == []


@pytest.mark.parametrize(
    ("case", "change"),
    [
        pytest.param(case, change, id=f"{name}: {change.name}")
        for name, case in CASES.items()
        for change in case.changes
    ],
)
def test_change(runner, case, change):
    runner.up(case.full)
    runner.change(change)
    runner.down()
    assert runner.wire.refused == []


@cases(lambda case: case.outside_changes)
def test_drift_is_noticed_and_repaired(runner, case):
    runner.up(case.full)
    runner.change_from_outside()
    runner.verify(case.expect)
    runner.down()
    assert runner.wire.refused == []


@cases()
@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.LATE])
def test_every_write_goes_unanswered_once(runner, case, traits, fault):
    seen = set()

    def is_new(request):
        key = (request.method, request.path, request.body)
        return request.is_write and key not in seen and not seen.add(key)

    runner.sandbox.faults.inject(fault, when=is_new, times=float("inf"), seconds=0.5)
    runner.up(case.full)
    runner.sandbox.land_late_requests()
    runner.verify(case.expect)
    with closing(CaseRunner(case, traits=traits)) as undisturbed:
        undisturbed.up(case.full)
        assert _census(runner) == _census(undisturbed)
    runner.down()


@cases()
def test_listings_that_lag_may_fail_an_up_but_give_no_wrong_result(runner, case):
    def lag():
        runner.world.sleep(10)
        runner.sandbox.faults.inject(Fault.STALE_LISTING, times=float("inf"), seconds=3)

    lag()
    runner.world.try_up(runner.template([case.full]), files=case.files)
    runner.sandbox.faults.stop()
    runner.world.sleep(10)
    runner.up(case.full)
    runner.verify(case.expect)
    lag()
    runner.down()


def _census(runner):
    return {kind: len(rows) for kind, rows in runner.leftovers().items()}


@cases()
def test_deleted_from_outside(case, traits, tmp_path):
    with closing(CaseRunner(case, folder=tmp_path, traits=traits)) as runner:
        runner.up(case.full)
        whole = _census(runner)
        with runner.discarding_state():
            runner.down()
        assert not whole or "missing" in {each.state for each in runner.world.drift()}
        runner.up(case.full, repair=True)
        runner.verify()
        assert _census(runner) == whole
        with runner.discarding_state():
            runner.down()
        runner.down()


IN_EVERY_CI_RUN = ("neutron_core: routed", "nova: server")


@pytest.mark.lab
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=name, marks=[] if name in IN_EVERY_CI_RUN else [pytest.mark.full])
        for name, case in CASES.items()
        if case.on_lab
    ],
)
def test_on_the_lab(case, lab_clouds):
    _run_on_the_lab(case, lab_clouds)


@pytest.mark.lab
@on_each_gateway
@cases(lambda case: case.name == "containers" and case.on_lab)
def test_on_cephs_gateway(case, lab_clouds):
    _run_on_the_lab(case, lab_clouds)


def _run_on_the_lab(case, lab_clouds):
    account = yaml.safe_load(lab_clouds.read_text())["clouds"][case.user]
    with closing(CaseRunner(case, lab=account)) as runner:
        runner.wire.loses_creations = THOROUGH
        runner.up(case.full)
        runner.wire.loses_creations = False
        runner.verify(case.expect)
        if case.outside_changes:
            runner.change_from_outside()
        for number, change in enumerate(each for each in case.changes if each.on_lab or THOROUGH):
            if number:
                runner.up(case.full)
            runner.change(change)
        runner.down()
        pending = case.pending_reply
        assert [
            write for write in runner.wire.refused if not pending or pending not in write[3]
        ] == []
