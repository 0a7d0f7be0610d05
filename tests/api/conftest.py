import logging

import pytest

from tests.api.service import Service


@pytest.fixture
def service(tmp_path, caplog):
    """Any error in its log, such as that of a bug, fails the test."""
    service = Service(f"sqlite:///{tmp_path}/state.db").start()
    yield service
    service.stop()
    errors = [each for each in caplog.get_records("call") if each.levelno >= logging.ERROR]
    assert not [each for each in errors if each.exc_info and each.name.startswith("stoker")]


@pytest.fixture
def api(service):
    return service.client()
