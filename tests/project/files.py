"""Writes small projects into the current folder."""

import json
from pathlib import Path

import yaml

from tests.support.world import hot, resource

YES = "--sandbox --yes"


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


def project(**stacks):
    write("stoker.yaml", yaml.safe_dump({"stacks": stacks}, sort_keys=False))


def param(name):
    return {"get_param": name}


def value(content):
    return resource("OS::Heat::Value", value=content)


def echo(*names, resources=None, **definitions):
    """A template whose string parameters are also its outputs."""
    parameters = {name: {"type": "string", "default": "default"} for name in names} | definitions
    held = {f"held_{name}": value(param(name)) for name in parameters}
    outputs = {name: param(name) for name in parameters}
    return hot(held | (resources or {}), outputs, parameters=parameters)


def reads(stack, output="word"):
    return {"stack": stack, "output": output}


def statuses(result):
    return {each["stack"]: each["status"] for each in result["stacks"]}


def ids(stoker, name):
    resources = stoker.json(f"resources {name} --nested")
    return {each["path"]: each["physical_resource_id"] for each in resources}
