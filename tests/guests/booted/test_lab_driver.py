"""Nova's actions on a server act on its guest."""

import pytest

from tests.guests.booted.servers import console_of, server
from tests.support.world import hot, ref

pytestmark = [pytest.mark.lab, pytest.mark.full]

COUNT_BOOTS = (
    '#cloud-boothook\n#!/bin/sh\necho >>/boots; echo "boot $(wc -l </boots)" >/dev/console\n'
)


@pytest.mark.parametrize("driver", ["swift"], indirect=True)
def test_the_disk_lasts_until_a_rebuild(driver, project):
    template = hot({"it": server(user_data_format="RAW", user_data=COUNT_BOOTS)}, {"id": ref("it")})
    cloud, id = project.client, driver.up(template)["id"]

    def shown():
        return cloud.get("compute", f"/servers/{id}")["server"]

    def act(action, body=None):
        cloud.call("compute", "POST", f"/servers/{id}/action", {action: body})
        cloud.wait(lambda: not shown()["OS-EXT-STS:task_state"], timeout=150)

    def boots():
        cloud.wait(lambda: "finished at" in console_of(project, id), timeout=150)
        return [line for line in console_of(project, id).splitlines() if line.startswith("boot ")]

    assert boots() == ["boot 1"]
    act("reboot", {"type": "HARD"})
    assert boots() == ["boot 2"]
    act("os-stop")
    act("os-start")
    assert boots() == ["boot 3"]
    act("rebuild", {"imageRef": shown()["image"]["id"]})
    assert boots() == ["boot 1"]
