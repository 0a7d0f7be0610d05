import pytest

from tests.cli.conftest import cloud, stoker
from tests.operations.stories.users import ApiUser, CommandLineUser

__all__ = ["cloud", "stoker"]


@pytest.fixture
def cli_user(stoker, cloud):
    return CommandLineUser(stoker, cloud)


@pytest.fixture
def api_user(service):
    return ApiUser(service)


@pytest.fixture
def users(cli_user, api_user):
    return cli_user, api_user
