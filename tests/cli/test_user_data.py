"""`check` points out user data that the default format will not run."""

import pytest

from tests.api.templates import server
from tests.support.world import attr, hot, ref, resource

CLOUD_CONFIG = "#cloud-config\nruncmd: [LATER]\n"
LATER = attr("handle", "curl_cli")


def replaced(text, value=LATER):
    return {"str_replace": {"template": text, "params": {"LATER": value}}}


def joined(*parts):
    return {"list_join": ["", list(parts)]}


def warnings(stoker, machine):
    others = {
        "handle": resource("OS::Heat::WaitConditionHandle"),
        "config": resource("OS::Heat::CloudConfig"),
    }
    parameters = {"secret": {"type": "string", "hidden": True, "default": "a-long-password"}}
    stoker.write(hot({"machine": machine, **others}, parameters=parameters))
    stoker.write(CLOUD_CONFIG, "boot.txt")
    return " ".join(stoker("check main.yaml").output.split())


@pytest.mark.parametrize(
    "text",
    [
        CLOUD_CONFIG,
        {"get_file": "boot.txt"},
        replaced(CLOUD_CONFIG),
        replaced({"get_file": "boot.txt"}),
        replaced(CLOUD_CONFIG, {"get_param": "secret"}),
        joined("#cloud", "-config\n", LATER),
        joined(replaced(CLOUD_CONFIG), "more"),
    ],
)
def test_a_cloud_config_is_pointed_out_however_it_is_built(stoker, text):
    assert "does not read a #cloud-config" in warnings(stoker, server(user_data=text))
    assert "HEAT_CFNTOOLS" not in warnings(stoker, server(user_data=text, user_data_format="RAW"))


@pytest.mark.parametrize("kind", ["AWS::EC2::Instance", "AWS::AutoScaling::LaunchConfiguration"])
def test_a_cloud_config_is_pointed_out_in_the_aws_types(stoker, kind):
    machine = resource(kind, ImageId="cirros", InstanceType="m1.tiny", UserData=CLOUD_CONFIG)
    assert "does not read a #cloud-config" in warnings(stoker, machine)


@pytest.mark.parametrize(
    ("text", "warning"),
    [(ref("config"), "a config's ID"), (replaced("echo LATER"), "does not start with #!")],
)
def test_other_text_that_will_not_run_is_pointed_out(stoker, text, warning):
    assert warning in warnings(stoker, server(user_data=text))


@pytest.mark.parametrize(
    "text",
    ["#!/bin/sh", replaced("#!/bin/sh\nLATER"), replaced("LATER"), joined("#", LATER), LATER],
)
def test_text_that_may_be_a_program_gets_no_warning(stoker, text):
    assert "HEAT_CFNTOOLS" not in warnings(stoker, server(user_data=text))
