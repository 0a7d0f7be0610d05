"""Masks IDs and times in recorded replies, and finds the fields in which two records differ."""

import json
import re
from collections import Counter
from dataclasses import dataclass

ABSENT = "<absent>"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_MASKS = {
    r"http://127\.0\.0\.1:\d+": "",
    _UUID: "<id>",
    r"\b[0-9a-f]{32}\b": "<project>",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?": "<time>",
}
_LIST_KEYS = {"links": "rel", "outputs": "output_key", "stacks": "stack_name"}


@dataclass(frozen=True)
class Difference:
    step: str
    request: str
    field: str
    heat: object
    stoker: object


class _Names:
    """Stable names for generated text. A replaced resource's ID gets a new name."""

    def __init__(self):
        self._names, self._counts = {}, Counter()

    def learn(self, resources):
        """Stacks come before their resources, so each name can use its stack's name."""
        for item in sorted(resources, key=lambda item: len(_link(item, "stack"))):
            stack_name, stack_id = _link(item, "stack").split("/")[-2:]
            if "parent_resource" not in item:
                self._names |= {stack_name: stack_name, stack_id: "<root>"}
            elif re.fullmatch("[a-z0-9]{12}", item["resource_name"]):
                self._add(item["resource_name"], "member")
            path = self.mask(f"{stack_name}.{item['resource_name']}").replace("<", "")
            path = path.replace(">", "")
            if nested := _link(item, "nested"):
                self._names[nested.split("/")[-2]] = f"<{path}>"
            if item["physical_resource_id"]:
                self._add(item["physical_resource_id"], f"id of {path} ")

    def _add(self, text, kind):
        if text not in self._names:
            self._counts[kind] += 1
            self._names[text] = f"<{kind}{self._counts[kind]}>"

    def mask(self, text):
        for known in sorted(self._names, key=len, reverse=True):
            text = text.replace(known, self._names[known])
        for pattern, mask in _MASKS.items():
            text = re.sub(pattern, mask, text)
        return text


def _link(item, rel):
    return next((link["href"] for link in item["links"] if link["rel"] == rel), "")


def _keyed(name, value):
    """Gives a list that has no defined order a form that can be compared."""
    if not isinstance(value, list):
        return value
    if name in _LIST_KEYS:
        return {item[_LIST_KEYS[name]]: item for item in value}
    if name == "resources":
        return {f"{_link(r, 'stack').split('/')[-2]}.{r['resource_name']}": r for r in value}
    if name == "events":
        return _events_by_resource(value)
    return sorted(value) if name == "required_by" else value


def _events_by_resource(events):
    """Resources run in parallel, so only the order within one resource is defined."""
    found = {}
    for event in events:
        own = found.setdefault(event["resource_name"], {"states": []})
        own["states"].append(event["resource_status"])
        own.setdefault(event["resource_status"], event)
    return found


def masked(replies):
    """Each reply's fields, by its step and request."""
    names, found = _Names(), {}
    for reply in replies:
        if "nested_depth" in reply.request:
            names.learn(reply.body["resources"])
    for reply in replies:
        body = json.loads(names.mask(json.dumps(reply.body)))
        key = (reply.step, names.mask(reply.request))
        while key in found:
            key = (key[0], f"{key[1]} again")
        found[key] = {"status": reply.status, "body": body}
    return found


def _compare(heat, stoker, path=""):
    name = path.rpartition("/")[2]
    heat, stoker = _keyed(name, heat), _keyed(name, stoker)
    if isinstance(heat, dict) and isinstance(stoker, dict):
        for key in heat | stoker:
            yield from _compare(heat.get(key, ABSENT), stoker.get(key, ABSENT), f"{path}/{key}")
    elif heat != stoker:
        yield path, heat, stoker


def differences(heat_replies, stoker_replies):
    heat, stoker = masked(heat_replies), masked(stoker_replies)
    return [
        Difference(*key, *found)
        for key in heat | stoker
        for found in _compare(heat.get(key, ABSENT), stoker.get(key, ABSENT))
    ]
