"""A real guest's failure is explained from Nova's console log and Neutron's objects."""

import pytest

from tests.guests.booted.servers import script, server, waiting
from tests.support.world import attr, hot, ref, resource

pytestmark = [pytest.mark.lab, pytest.mark.full]

PIN = {"pin": {"type": "string", "hidden": True}}


def test_a_failure_signal_comes_with_the_console_log(driver):
    text = """
        set -x
        no-such-command PIN
        NOTIFY -s -o /dev/null --data-binary '{"status": "FAILURE", "reason": "gave up"}'
    """
    user_data = script(text, NOTIFY=attr("handle", "curl_cli"), PIN={"get_param": "pin"})
    resources = waiting() | {"web": server(user_data_format="RAW", user_data=user_data)}
    told = driver.fail(hot(resources, parameters=PIN), pin="canary-4711")
    for words in ("gave up", "Server web", "no-such-command: not found", "+ curl"):
        assert words in told
    assert "Its subnet has no route out" in told and "Its security groups let it" in told
    for secret in ("canary-4711", "temp_url_sig", "stoker_"):
        assert secret not in told


def test_a_failed_deployment_comes_with_the_agents_log(driver):
    resources = {
        "web": server(user_data_format="SOFTWARE_CONFIG"),
        "config": resource("OS::Heat::SoftwareConfig", group="script", config="#!/bin/sh\nexit 3"),
        "step": resource("OS::Heat::SoftwareDeployment", server=ref("web"), config=ref("config")),
    }
    told = driver.fail(hot(resources))
    assert "non-zero status code: 3" in told and "Server web" in told
    assert "Error running" in told
    assert "temp_url_sig" not in told and "Signature=" not in told
