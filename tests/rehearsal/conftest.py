import pytest

from tests.cli.conftest import stoker  # noqa: F401

pytest.register_assert_rewrite("tests.rehearsal.comparing")
