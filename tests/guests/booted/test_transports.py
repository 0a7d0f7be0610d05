"""Unpatched cloud-init, cfn tools and agents reach Stoker by each transport."""

import json

import pytest

from tests.guests.booted.servers import console_of, script, server, waiting
from tests.support.world import attr, hot, ref, resource

pytestmark = pytest.mark.lab

SIGNAL_TRANSPORTS = ["CFN_SIGNAL", "TEMP_URL_SIGNAL", "HEAT_SIGNAL", "ZAQAR_SIGNAL"]


def aws_waiting():
    settings = {"Handle": ref("handle"), "Timeout": 150}
    return {
        "handle": resource("AWS::CloudFormation::WaitConditionHandle"),
        "wait": resource("AWS::CloudFormation::WaitCondition", **settings),
    }


@pytest.mark.parametrize("driver", ["swift"], indirect=True)
def test_a_guest_signals_at_the_public_endpoint_and_cannot_reach_the_internal_one(driver, project):
    internal = project.client.endpoint("object-store", "internal").partition("/v1/")[0]
    text = f"""
        curl --silent {internal}/info || echo "$(hostname) is refused"
        NOTIFY --data-binary '{{"id": "app", "data": "grüß dich"}}'
    """
    user_data = script(text, NOTIFY=attr("handle", "curl_cli"))
    resources = waiting() | {
        "server": server(name="web", user_data_format="RAW", user_data=user_data)
    }
    outputs = driver.up(hot(resources, {"data": attr("wait", "data"), "id": ref("server")}))
    assert json.loads(outputs["data"]) == {"app": "grüß dich"}
    assert "web is refused" in console_of(project, outputs["id"])


@pytest.mark.full
@pytest.mark.shared
def test_the_wait_condition_scenario(driver, shared):
    outputs = driver.up(shared / "scenarios/wait-condition.yaml", image="debian-12")
    assert json.loads(outputs["signals"]) == {"disk": "formatted", "app": "listening"}


@pytest.mark.full
@pytest.mark.parametrize(
    "kinds", [("WaitConditionHandle", "WaitCondition"), ("SwiftSignalHandle", "SwiftSignal")]
)
def test_no_signal_of_servers_that_boot_together_is_lost(driver, kinds):
    user_data = script("NOTIFY & NOTIFY & wait", NOTIFY=attr("handle", "curl_cli"))
    member = server(user_data_format="RAW", user_data=user_data)
    group = resource("OS::Heat::ResourceGroup", count=3, resource_def=member)
    outputs = driver.up(hot(waiting(*kinds, 6) | {"group": group}, {"data": attr("wait", "data")}))
    assert len(json.loads(outputs["data"])) == 6


@pytest.mark.full
def test_cfn_init_and_cfn_signal(driver):
    """With a listener, cfn-init reads the metadata from Stoker, with a key."""
    resources, values, key_options = aws_waiting(), {"URL": ref("handle")}, ""
    if driver.has_listener:
        resources |= {
            "policy": resource("OS::Heat::AccessPolicy", AllowedResources=["server"]),
            "user": resource("AWS::IAM::User", Policies=[ref("policy")]),
            "key": resource("AWS::IAM::AccessKey", UserName=ref("user")),
        }
        values |= {"KEY_ID": ref("key"), "SECRET": attr("key", "SecretAccessKey")}
        key_options = "-s demo -r server --access-key KEY_ID --secret-key=SECRET"
    text = f"""
        {"rm /var/lib/heat-cfntools/cfn-init-data" if key_options else ""}
        /opt/aws/bin/cfn-init {key_options}
        cfn-signal -e $? -i init -d "$(cat /etc/greeting)" 'URL'
    """
    files = {"/etc/greeting": {"content": "grüß dich"}}
    metadata = {"AWS::CloudFormation::Init": {"config": {"files": files}}}
    resources["server"] = server(user_data=script(text, **values)) | {"metadata": metadata}
    outputs = driver.up(hot(resources, {"data": attr("wait", "Data")}))
    assert json.loads(outputs["data"]) == {"init": "grüß dich"}


@pytest.mark.full
@pytest.mark.parametrize("driver", ["swift"], indirect=True)
def test_user_data_that_is_not_a_program_is_not_run(driver, project):
    user_data = "#cloud-config\nruncmd:\n  - |\n    echo a line was run\n"
    id = driver.up(hot({"server": server(user_data=user_data)}, {"id": ref("server")}))["id"]
    project.client.wait(lambda: "finished at" in console_of(project, id), timeout=150)
    console = console_of(project, id)
    assert "Userdata empty or not executable" in console and "a line was run" not in console


def deploying(poll, word, signals=SIGNAL_TRANSPORTS):
    greeting = {"write_files": [{"path": "/etc/greeting", "content": "grüß"}]}
    text = """
        echo "ran $deploy_resource_name $deploy_action $word" >/dev/console
        printf "%s" "$(cat /etc/greeting) $deploy_action $word" >$heat_outputs_path.result
    """
    resources = {
        "cloud_config": resource("OS::Heat::CloudConfig", cloud_config=greeting),
        "parts": resource("OS::Heat::MultipartMime", parts=[{"config": ref("cloud_config")}]),
        "server": server(
            user_data_format="SOFTWARE_CONFIG",
            software_config_transport=poll,
            user_data=ref("parts"),
        ),
        "config": resource(
            "OS::Heat::SoftwareConfig",
            group="script",
            config=f"#!/bin/sh\n{text}",
            inputs=[{"name": "word"}],
            outputs=[{"name": "result"}],
        ),
    }
    for transport in signals:
        resources[transport] = resource(
            "OS::Heat::SoftwareDeployment",
            server=ref("server"),
            config=ref("config"),
            actions=["CREATE", "UPDATE", "DELETE"],
            input_values={"word": word},
            signal_transport=transport,
        )
    results = [attr(transport, "result") for transport in signals]
    return hot(resources, {"results": results, "id": ref("server")})


@pytest.mark.full
@pytest.mark.parametrize(
    ("first", "second"),
    [("POLL_TEMP_URL", "ZAQAR_MESSAGE"), ("POLL_SERVER_CFN", "POLL_SERVER_HEAT")],
)
def test_deployments_run_before_and_after_a_change_of_transport(driver, project, first, second):
    assert driver.up(deploying(first, "one"))["results"] == ["grüß CREATE one"] * 4
    outputs = driver.up(deploying(second, "two"))
    assert outputs["results"] == ["grüß UPDATE two"] * 4
    driver.up(deploying(second, "two", signals=[]))
    console = console_of(project, outputs["id"]).splitlines()
    for transport in SIGNAL_TRANSPORTS:
        ran = [line for line in console if line.startswith(f"ran {transport} ")]
        assert [line.split()[2] for line in ran] == ["CREATE", "UPDATE", "DELETE"]


@pytest.mark.full
def test_a_deployment_with_no_signal_runs(driver, project):
    template = deploying("POLL_SERVER_CFN", "one", ["NO_SIGNAL"])
    id = driver.up(template)["id"]
    project.client.wait(lambda: "ran NO_SIGNAL CREATE" in console_of(project, id), timeout=150)
