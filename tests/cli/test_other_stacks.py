"""The command line refuses to delete an object that another stack uses, and names that stack."""

import pytest

from tests.support.shared_objects import ROUTED
from tests.support.world import hot, resource


@pytest.mark.parametrize(
    "command",
    [
        "down demo --yes",
        "down demo --dry-run",
        "plan demo -t empty.yaml",
        "up demo -t empty.yaml --yes --allow-data-loss",
        "up demo -t main.yaml --yes --replace subnet",
    ],
)
def test_the_command_exits_with_1_and_changes_nothing(stoker, command):
    stoker.up(hot(ROUTED))
    stoker.write(hot({}), "empty.yaml")
    stoker.write(
        hot({"tap": resource("OS::Neutron::Port", network=stoker.ids()["net"])}), "app.yaml"
    )
    stoker("up app -t app.yaml --sandbox --yes")
    before = stoker.json("resources demo")
    assert "used by stack app (resource tap)" in stoker(f"{command} --sandbox", 1).stderr
    assert stoker.json("resources demo") == before
    stoker("drift demo --sandbox --exit-code")
