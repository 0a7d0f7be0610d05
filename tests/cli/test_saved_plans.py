"""`up --plan` applies exactly the saved plan, or nothing."""

from pathlib import Path

import pytest

from tests.cli.templates import NET, NETWORK, volume
from tests.support.world import hot, resource

SAVE = "plan demo --sandbox --out saved"
APPLY = "up demo --sandbox --plan saved"


def test_a_saved_plan_applies_once_and_needs_no_other_file(stoker, cloud):
    stoker.write(hot({"net": resource("OS::Neutron::Net", name={"get_param": "OS::stack_id"})}))
    [change] = stoker.json(f"{SAVE} -t main.yaml")["changes"]
    Path("main.yaml").unlink()
    assert "not for other" in stoker("up other --sandbox --plan saved", 1).stderr
    stoker(f"{APPLY} -P a=b", 2)

    stoker(APPLY)
    planned = {each["name"]: each["after"] for each in change["properties"]}
    assert [each["name"] for each in cloud.inventory()["network"]] == [planned["name"]]
    assert "has changed since" in stoker(APPLY, 1).stderr
    stoker("down demo --sandbox --yes")
    assert "has changed since" in stoker(APPLY, 1).stderr


def test_a_saved_plan_is_refused_if_it_would_now_do_more(stoker, cloud):
    stoker.up(NETWORK)
    stoker(f"{SAVE} --existing --repair -P label=second")
    cloud.call("network", "DELETE", f"/v2.0/subnets/{stoker.ids()['subnet']}")
    assert "subnet would now create" in stoker(APPLY, 1).stderr
    assert cloud.inventory()["network"][0]["name"] == "first"


def test_a_saved_plan_is_not_consent_to_lose_data(stoker):
    stoker.up(volume(1))
    stoker(f"{SAVE} --existing --replace disk")
    assert "--allow-data-loss" in stoker(APPLY, 1).stderr
    stoker("state rotate-key")
    stoker(f"{APPLY} --allow-data-loss")


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda text: text[:100], "cut short"),
        (lambda text: "[]", "no saved plan"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer Stoker"),
        (lambda text: text.replace('"sealed": "AAAA', '"sealed": "BAAA'), "altered"),
    ],
)
def test_a_corrupt_file_is_refused(stoker, spoil, complaint):
    stoker.write(hot({"net": NET}))
    stoker(f"{SAVE} -t main.yaml")
    Path("saved").write_text(spoil(Path("saved").read_text()))
    assert complaint in stoker(APPLY, 1).stderr
