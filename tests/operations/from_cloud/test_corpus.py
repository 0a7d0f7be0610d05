"""Other people's templates are brought up, forgotten and imported again."""

import pytest

from tools.corpus.entries import entries
from tools.corpus.round_trip import measure

pytestmark = [pytest.mark.shared, pytest.mark.timeout(1800)]


def measured(shared):
    return [entry for entry in entries(shared / "corpus") if entry.is_measured]


def test_a_sample_makes_the_round_trip(shared):
    results = dict(measure(measured(shared)[::60]))
    assert len(results) >= 5
    assert {path: problems for path, problems in results.items() if problems} == {}


@pytest.mark.full
@pytest.mark.heat
def test_nineteen_in_twenty_make_the_round_trip(shared, lab_clouds, monkeypatch):
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(lab_clouds))
    results = dict(measure(measured(shared), heat="lab"))
    failed = {path: problems for path, problems in results.items() if problems}
    assert len(failed) <= len(results) / 20, failed
    assert {name for problems in failed.values() for name in problems} <= {"down", "copy"}, failed
