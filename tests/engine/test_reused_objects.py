"""After a failed replacement, the old object is used again if it fits the next template."""

import pytest

from stoker.sandbox import Fault
from tests.support.world import hot, resource

OTHER_IMAGE = "U12-x86_64-cfntools"


def template(user_data="one", image="cirros"):
    server = resource(
        "OS::Nova::Server",
        image=image,
        flavor="m1.small",
        user_data=user_data,
        networks=[{"network": "private"}],
    )
    return hot({"server": server})


@pytest.fixture
def old_server(world):
    world.up(template())
    id = world.ids()["server"]
    world.sandbox.faults.inject(Fault.ERROR_STATE, method="POST", path="/servers$")
    assert not world.try_up(template("two"), allow_data_loss_of=["server"]).ok
    return id


@pytest.mark.parametrize(("image", "loses_data"), [("cirros", False), (OTHER_IMAGE, True)])
def test_the_plan_shows_whether_the_old_server_is_rebuilt(world, old_server, image, loses_data):
    (change,) = world.plan(template(image=image)).changes
    assert change.loses_data == loses_data
    world.up(template(image=image), allow_data_loss_of=["server"])
    assert world.ids()["server"] == old_server
