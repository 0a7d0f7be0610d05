import shutil
from contextlib import closing

import pytest

from tests.support.databases import postgresql  # noqa: F401


@pytest.fixture
def fleet(tmp_path, postgresql):  # noqa: F811
    pytest.importorskip("temporalio", reason="needs the extra: install stoker[temporal]")
    if not shutil.which("temporal"):
        pytest.skip('needs Temporal: set PATH="$(tools/install-temporal):$PATH"')
    from tests.workers.fleet import Fleet

    with closing(Fleet(tmp_path, postgresql.new_database())) as fleet:
        yield fleet
