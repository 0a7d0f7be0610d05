"""A fixed set of seeds, and proof that the harness can fail."""

import subprocess
import sys

import pytest

from stoker.cloud import error_table
from stoker.engine.journal import Journal
from stoker.engine.skipping import ScopeHasher
from stoker.resources import ordering
from tests.simulation.harness import simulate


@pytest.mark.parametrize(
    ("scenario", "first"),
    [
        pytest.param(scenario, first, marks=[] if first < quick else pytest.mark.full)
        for scenario, quick in {"single": 150, "shared": 50, "nested": 50}.items()
        for first in range(0, 400, 50)
    ],
)
def test_every_promise_holds(scenario, first):
    for seed in range(first, first + 50):
        try:
            simulate(seed, scenario=scenario)
        except Exception as error:
            error.add_note(
                f"To see it: python -m tests.simulation --scenario {scenario} --trace {seed}"
            )
            raise


@pytest.mark.parametrize("seed", [446, 1002, 1582, 1936, 2481, 2819, 3704, 5117, 7533, 9356, 31531])
def test_seeds_that_have_found_faults(seed):
    assert simulate(seed, traits=[])


FAULTY_SEEDS = {
    "nested": [51216],
    "shared": [40095, 40299, 50922, 56373, 64527],
    "single": [50259, 50758, 51443, 58234, 59284, 59991, 60752, 61473, 63394, 71797, 87382, 212074],
}


@pytest.mark.parametrize(
    ("scenario", "seed"),
    [(scenario, seed) for scenario, seeds in FAULTY_SEEDS.items() for seed in seeds],
)
def test_seeds_that_have_found_faults_with_their_own_traits(scenario, seed):
    assert simulate(seed, scenario=scenario)


def test_a_seed_gives_the_same_trace_in_any_process():
    command = [sys.executable, "-m", "tests.simulation", "--trace", "7"]
    first, second = (subprocess.check_output(command, text=True).splitlines() for _ in range(2))
    assert len(first) > 20
    # Bodies hold passwords, which are drawn from the system whatever the seed.
    assert [line.partition("{")[0] for line in first] == [line.partition("{")[0] for line in second]


def assert_caught(match, scenario="single"):
    with pytest.raises(AssertionError, match=match):
        for seed in range(100):
            simulate(seed, scenario=scenario, traits=[])


def test_the_simulation_catches_a_journal_that_does_not_wait_for_the_disk(monkeypatch):
    real_flush = Journal.flush

    async def flush_only_the_stack(journal):
        if journal._stack_changed:
            await real_flush(journal)

    monkeypatch.setattr(Journal, "flush", flush_only_the_stack)
    assert_caught("orphan|exists already|already allocated|overlaps|has 2 ports")


def test_the_simulation_catches_a_dropped_ordering_rule(monkeypatch):
    monkeypatch.setattr(ordering, "needs_to_bind", lambda *_: ())
    assert_caught("not reachable|InUse|floating")


def test_the_simulation_catches_a_write_that_is_sent_again_after_a_503(monkeypatch):
    row = error_table.ErrorRule(error_table.ErrorKind.NOT_READY, status=503)
    monkeypatch.setattr(error_table, "_SERVICES", (row, *error_table._SERVICES))
    assert_caught("orphan|exists already|already allocated|overlaps|blocked by", "shared")


@pytest.mark.parametrize("digest", ["inputs", "contents"])
def test_the_simulation_catches_a_scope_that_is_skipped_wrongly(monkeypatch, digest):
    monkeypatch.setattr(ScopeHasher, digest, lambda *_: "the same")
    assert_caught("skipping changed a plan|Change\\(", "nested")
