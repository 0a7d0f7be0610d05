"""Reads a stack through Heat's API."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from stoker.model.cloud import Cloud, Json
from stoker.model.errors import NotFound, Refused
from stoker.model.shell import shell_option
from stoker.model.stack import Source
from stoker.model.values import MASK, Value

_TEMPLATE, _ENVIRONMENT = "heat-template.json", "heat-environment.json"
_VALUE_SECTIONS = ("parameters", "parameter_defaults")


@dataclass(frozen=True, slots=True)
class HeatStack:
    """A stack, root or nested, and its resources by name."""

    cloud: Cloud
    name: str
    id: str
    resources: dict[str, Json]

    @classmethod
    async def open(cls, cloud: Cloud, name: str, id: str) -> "HeatStack":
        listed = await _get(cloud, "stacks", name, id, "resources")
        return cls(
            cloud,
            name,
            id,
            {resource["resource_name"]: resource for resource in listed["resources"]},
        )

    async def nested(self, resource: str) -> "HeatStack | None":
        links = self.resources[resource]["links"]
        if url := next((link["href"] for link in links if link["rel"] == "nested"), None):
            return await HeatStack.open(self.cloud, *url.rstrip("/").split("/")[-2:])
        return None

    async def attributes(self, resource: str) -> Json:
        shown = await self.get("resources", resource)
        return dict(shown["resource"].get("attributes") or {})

    async def get(self, *parts: str) -> Json:
        return await _get(self.cloud, "stacks", self.name, self.id, *parts)


async def find(cloud: Cloud, name: str) -> Json:
    reply = await cloud.request("orchestration", "GET", "/stacks", query={"name": name})
    matches = [
        stack
        for stack in reply.json["stacks"]
        if stack["stack_name"] == name and stack.get("project") in (None, cloud.project_id)
    ]
    if not matches:
        raise NotFound(
            f"Heat has no stack named {name} in the project {cloud.project_name}.",
            hint="`openstack stack list` shows those that it has.",
        )
    state = matches[0]["stack_status"]
    if not state.endswith("_COMPLETE") or state.startswith("SUSPEND"):
        raise Refused(
            f"Heat's stack {name} is {state}, so its template may not say what exists.",
            hint="Have Heat finish, resume or roll it back first.",
        )
    return dict(matches[0])


async def source_of(stack: HeatStack, own: Source | None, given: Mapping[str, Value]) -> Source:
    """Heat's files and values, overridden by the user's `own` files and `given` parameters."""
    template, environment, files = await asyncio.gather(
        *(stack.get(part) for part in ("template", "environment", "files"))
    )
    declared = template.get("parameters") or template.get("Parameters") or {}
    parameters, missing = dict(given), set()
    for section in _VALUE_SECTIONS:
        values = environment[section] = dict(environment.get(section) or {})
        for name in [name for name, value in values.items() if value == MASK]:
            del values[name]
            if name not in given:
                missing.add(name)
            elif name not in declared:
                values[name] = parameters.pop(name, given[name])
    if missing:
        options = " ".join(shell_option("-P", f"{name}=VALUE") for name in sorted(missing))
        raise Refused(
            f"Heat does not give out hidden parameters: {', '.join(sorted(missing))}.",
            hint=f"Supply the values that the stack was made with: {options}",
        )
    if own:
        # The registry names Heat's copies of files, which the user's own files replace.
        values_only = {section: environment[section] for section in _VALUE_SECTIONS}
        files = {**own.files, _ENVIRONMENT: json.dumps(values_only)}
        return Source(own.template, files, [_ENVIRONMENT, *own.environments], parameters)
    kept = {key: environment.get(key) or {} for key in (*_VALUE_SECTIONS, "resource_registry")}
    generated = {
        _TEMPLATE: json.dumps(template, indent=2),
        _ENVIRONMENT: json.dumps(kept, indent=2),
    }
    texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in (files or {}).items()}
    return Source(_TEMPLATE, {**texts, **generated}, [_ENVIRONMENT], parameters)


async def _get(cloud: Cloud, *parts: str) -> Json:
    path = "".join(f"/{quote(part, safe='')}" for part in parts)
    return dict((await cloud.request("orchestration", "GET", path)).json or {})
