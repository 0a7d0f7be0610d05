"""Other people's templates rehearse."""

import pytest

from tools.corpus.entries import entries
from tools.corpus.rehearse import causes, drift, rehearse


@pytest.mark.full
@pytest.mark.shared
@pytest.mark.timeout(900)
def test_nineteen_in_twenty_rehearse_and_none_meets_a_bug_or_drifts(shared):
    failed, drifted = {}, {}
    corpus = [entry for entry in entries(shared / "corpus") if entry.is_measured]
    for entry in corpus:
        rehearsal = rehearse(entry)
        if not rehearsal.ok:
            failed[entry.path] = [*causes(rehearsal)][:3]
        if differences := drift(rehearsal):
            drifted[entry.path] = differences
    assert len(failed) <= len(corpus) / 20, failed
    assert "a bug in Stoker" not in str(failed), failed
    assert drifted == {}
