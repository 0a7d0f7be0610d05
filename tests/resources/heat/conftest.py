import pytest

from tests.support.guests import LISTENER, Guests


@pytest.fixture(params=[LISTENER, None], ids=["listener", "swift"])
def guests(request, world):
    """Each way that a guest can reach Stoker."""
    return Guests(world, request.param)


@pytest.fixture
def listener(world):
    return Guests(world)
