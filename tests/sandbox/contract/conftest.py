"""Every contract test runs twice: against a fresh sandbox, and against the lab."""

from contextlib import closing

import pytest

from tests.support.rest import Client, LabWire, SandboxWire


@pytest.fixture(scope="session")
def lab_wire(lab_clouds):
    return LabWire(lab_clouds)


@pytest.fixture(params=["sandbox", pytest.param("lab", marks=pytest.mark.lab)])
def wire(request):
    if request.param == "lab":
        yield request.getfixturevalue("lab_wire")
    else:
        with closing(SandboxWire()) as wire:
            yield wire


@pytest.fixture
def cloud(wire):
    """The member of project demo, which has no quotas."""
    client = Client(wire)
    yield client
    client.clean_up()


@pytest.fixture
def alt(cloud):
    """The member of project alt_demo, which has the default quotas."""
    return cloud.as_user("lab-alt")


@pytest.fixture
def admin(cloud):
    return cloud.as_user("lab-admin")
