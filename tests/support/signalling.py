"""Templates in which several servers signal one handle."""

from tests.support.world import attr, hot, ref, resource

KINDS = {
    "curl_cli": ("OS::Heat::WaitConditionHandle", "OS::Heat::WaitCondition", "curl_cli"),
    "endpoint": ("OS::Heat::WaitConditionHandle", "OS::Heat::WaitCondition", "endpoint"),
    "swift_curl_cli": ("OS::Heat::SwiftSignalHandle", "OS::Heat::SwiftSignal", "curl_cli"),
    "swift_endpoint": ("OS::Heat::SwiftSignalHandle", "OS::Heat::SwiftSignal", "endpoint"),
    "aws": ("AWS::CloudFormation::WaitConditionHandle", "AWS::CloudFormation::WaitCondition", None),
}


def target(kind):
    attribute = KINDS[kind][2]
    return attr("handle", attribute) if attribute else ref("handle")


def script(kind, text="#!/bin/sh\nTARGET"):
    return {"str_replace": {"template": text, "params": {"TARGET": target(kind)}}}


def server(**properties):
    basics = {"image": "cirros", "flavor": "m1.tiny", "networks": [{"network": "private"}]}
    return resource("OS::Nova::Server", **basics, **{"user_data_format": "RAW", **properties})


def signalled(kind, count, servers=0, member=None, outputs=None, **others):
    handle, condition, _ = KINDS[kind]
    settings = {"handle": ref("handle"), "count": count, "timeout": 60}
    if kind == "aws":
        settings = {name.capitalize(): value for name, value in settings.items()}
    resources = {"handle": resource(handle), "wait": resource(condition, **settings), **others}
    if servers:
        member = member or server(user_data=script(kind))
        resources["group"] = resource("OS::Heat::ResourceGroup", count=servers, resource_def=member)
    data = attr("wait", "Data" if kind == "aws" else "data")
    return hot(resources, {"data": data, **(outputs or {})})


def body(kind, id):
    if kind == "aws":
        return {"Status": "SUCCESS", "Reason": "up", "UniqueId": str(id), "Data": "up"}
    return {"id": str(id), "data": "up"}
