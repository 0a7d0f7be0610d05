"""Configs, random strings, values, nested stacks and IAM keys."""

import email
import json
import re

import pytest

from stoker.guests import keys
from stoker.stacks import TemplateError
from tests.support.world import attr, hot, ref, resource


def one(kind, attribute="value", **properties):
    return hot({"it": {"type": kind, "properties": properties}}, {"value": attr("it", attribute)})


@pytest.mark.parametrize(
    ("properties", "pattern"),
    [
        ({}, r"[a-zA-Z0-9]{32}"),
        ({"sequence": "digits", "length": 50}, r"\d{50}"),
        ({"character_classes": [{"class": "hexdigits"}], "length": 99}, r"[0-9A-F]{99}"),
        ({"character_sequences": [{"sequence": "!", "min": 3}], "length": 4}, r"(.?!){3}.?"),
    ],
)
def test_a_random_string_follows_its_rules(world, properties, pattern):
    assert re.fullmatch(pattern, world.up(one("OS::Heat::RandomString", **properties))["value"])


def test_a_random_string_is_kept_until_it_changes_and_is_never_shown(world):
    template = one("OS::Heat::RandomString")
    value = world.up(template)["value"]
    template["resources"]["reader"] = resource("OS::Heat::Value", value=ref("it"))
    assert value not in str(world.plan(template))
    assert world.up(template)["value"] == value
    assert world.up(one("OS::Heat::RandomString", salt="new"))["value"] != value


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (
            one("OS::Heat::RandomString", length=1, character_sequences=[{"sequence": "a"}]),
            "length",
        ),
        (one("OS::Heat::Value", type="number", value="seven"), "not of the type number"),
        (
            one("OS::Heat::SoftwareComponent", "config", configs=[{"tool": "a"}] * 2),
            "more than one",
        ),
        (
            one("OS::Heat::Stack", "outputs", template="{}", context={"credential_secret_id": "x"}),
            "another cloud",
        ),
    ],
)
def test_property_issues_are_found_in_the_plan(world, template, message):
    with pytest.raises(TemplateError, match=message):
        world.plan(template)


def test_none_never_changes(world):
    world.up(one("OS::Heat::None", a=1))
    assert world.changes(one("OS::Heat::None", b=2)) == {}


def test_a_delay_waits_only_in_its_actions(world):
    template = hot({"it": resource("OS::Heat::Delay", min_wait=30, actions=["DELETE"])})
    assert world.try_up(template).seconds < 1
    assert world.try_down().seconds == pytest.approx(30, abs=1)


def mime(script):
    inner = [{"config": ref("script"), "filename": "a.sh", "subtype": "x-shellscript"}]
    outer = [{"config": ref("inner"), "type": "multipart"}, {"config": "#cloud-config"}]
    return hot(
        {
            "script": resource("OS::Heat::SoftwareConfig", config=script),
            "inner": resource("OS::Heat::MultipartMime", parts=inner),
            "outer": resource("OS::Heat::MultipartMime", parts=outer),
        },
        {"text": attr("outer", "config")},
        parameters={"hidden": {"type": "string", "hidden": True, "default": "hush-hush"}},
    )


def test_multiparts_are_flattened_and_follow_their_configs(world, listener):
    parts = email.message_from_string(world.up(mime("echo grüß"))["text"]).get_payload()
    assert [(it.get_content_type(), it.get_payload(decode=True).decode()) for it in parts] == [
        ("text/x-shellscript", "echo grüß"),
        ("text/plain", "#cloud-config"),
    ]
    assert set(world.changes(mime("other")).values()) == {"replace"}
    assert "other" in world.up(mime("other"))["text"]
    assert len(listener.documents()) == 3
    world.down()
    assert listener.documents() == []


def test_a_secret_in_a_part_makes_the_whole_message_secret(world):
    template = mime({"get_param": "hidden"})
    world.up(template)
    template["resources"]["reader"] = resource("OS::Heat::Value", value=attr("outer", "config"))
    assert "hush-hush" not in str(world.plan(template))


CHILD = json.dumps(
    hot(
        {}, {"echo": {"get_param": "word"}}, parameters={"word": {"type": "string", "default": "d"}}
    )
)


def test_a_stack_has_a_name_and_outputs(world):
    template = one("OS::Heat::Stack", "stack_name", template=CHILD, parameters={"word": None})
    template["outputs"]["all"] = {"value": attr("it", "outputs")}
    outputs = world.up(template)
    assert outputs["value"].startswith("demo-it-")
    assert outputs["all"] == {"echo": "d"}


def test_a_cloudformation_stack_is_read_by_prefixed_outputs(world):
    properties = {"TemplateURL": "child.yaml", "Parameters": {"word": "w"}}
    template = one("AWS::CloudFormation::Stack", "Outputs.echo", **properties)
    assert world.up(template, files={"child.yaml": CHILD})["value"] == "w"


def test_the_plan_says_that_an_access_key_needs_a_listener(world, listener):
    key = resource("AWS::IAM::AccessKey", UserName=ref("user"))
    template = hot({"user": resource("AWS::IAM::User"), "key": key})
    assert world.plan(template).diagnostics == []
    listener.listen(None)
    [warning] = world.plan(template).diagnostics
    assert "--listen" in warning.suggestion


def test_an_access_key_reads_only_what_its_users_policies_allow(world, listener):
    def allowing(*names):
        return hot(
            {
                "policy": resource("OS::Heat::AccessPolicy", AllowedResources=list(names)),
                "user": resource("AWS::IAM::User", Policies=[ref("policy")]),
                "key": resource("AWS::IAM::AccessKey", UserName=ref("user")),
            },
            {"id": ref("key"), "secret": attr("key", "SecretAccessKey")},
        )

    outputs = world.up(allowing("user"))

    def readable():
        token = keys.TOKEN_PREFIX + outputs["id"] + outputs["secret"]
        key = keys.by_token(listener.store.document, token)
        return key and [it for it in ("user", "key") if key.allows(keys.Purpose.READ, "demo", it)]

    assert readable() == ["user"]
    world.up(allowing("key"))
    assert readable() == ["key"]
    world.down()
    assert readable() is None
