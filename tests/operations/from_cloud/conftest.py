import pytest

from tests.operations.from_cloud.hand_made import HandMadeProject


@pytest.fixture
def project(world, tmp_path):
    return HandMadeProject(world, tmp_path)


@pytest.fixture
def admin_project(admin_world, tmp_path):
    return HandMadeProject(admin_world, tmp_path)
