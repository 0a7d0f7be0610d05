"""Every contract test runs twice: against a fresh sandbox, and against the lab."""

from contextlib import closing

import pytest

from tests.support.rest import Client, LabTransport, SandboxTransport


@pytest.fixture(scope="session")
def lab_transport(lab_clouds):
    return LabTransport(lab_clouds)


@pytest.fixture(params=["sandbox", pytest.param("lab", marks=pytest.mark.lab)])
def transport(request):
    if request.param == "lab":
        yield request.getfixturevalue("lab_transport")
    else:
        with closing(SandboxTransport()) as transport:
            yield transport


@pytest.fixture
def cloud(transport):
    """The member of project demo, which has no quotas."""
    client = Client(transport)
    yield client
    client.clean_up()


@pytest.fixture
def alt(cloud):
    """The member of project alt_demo, which has the default quotas."""
    return cloud.as_user("lab-alt")


@pytest.fixture
def admin(cloud):
    return cloud.as_user("lab-admin")
