"""Parts of templates whose servers really boot, and the console logs of those servers."""

from tests.support.world import ref, resource


def server(**properties):
    basics = {"image": "debian-12", "flavor": "m1.tiny", "networks": [{"network": "private"}]}
    return resource("OS::Nova::Server", **basics | properties)


def script(text, **values):
    return {"str_replace": {"template": f"#!/bin/sh\n{text}\n", "params": values}}


def waiting(handle="WaitConditionHandle", condition="WaitCondition", count=1):
    return {
        "handle": resource(f"OS::Heat::{handle}"),
        "wait": resource(f"OS::Heat::{condition}", handle=ref("handle"), count=count, timeout=150),
    }


def console_of(project, server_id):
    action = {"os-getConsoleOutput": {}}
    return project.client.call("compute", "POST", f"/servers/{server_id}/action", action)["output"]
