"""Other people's templates rehearse."""

import pytest

from tools.corpus.entries import entries
from tools.corpus.rehearse import causes, rehearse


@pytest.mark.shared
@pytest.mark.timeout(900)
def test_nineteen_in_twenty_rehearse_and_none_meets_a_bug(shared):
    measured = [entry for entry in entries(shared / "corpus") if entry.is_measured]
    rehearsals = ((entry.path, rehearse(entry)) for entry in measured)
    failed = {path: [*causes(rehearsal)][:3] for path, rehearsal in rehearsals if not rehearsal.ok}
    assert len(failed) <= len(measured) / 20, failed
    assert "a bug in Stoker" not in str(failed), failed
