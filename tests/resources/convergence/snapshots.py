"""Describes the cloud in a form that is equal for two stacks that were built alike.

IDs become resource names. Times, and addresses and secrets that are chosen at random, are masked.
"""

import base64
import json
import re
from functools import cache

from stoker.sandbox import Sandbox

_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?[.\d]*(Z|\+00:00)?")
_MARK = re.compile(r"(?<!-[0-9a-f]{4}-[0-9a-f]{4})[-:/][a-z0-9]{12}\b|-port-[0-9a-f]{6}\b")
_SIGNATURE = re.compile(r"(?i)(signature|temp_url_sig|temp_url_expires|AWSAccessKeyId)=[^&'\"]+")
_ADDRESS = re.compile(r"\d+(\.\d+){3}|host-\d[-0-9a-f]+|[0-9a-f]*(:[0-9a-f]*){3,7}")

_HISTORY = re.compile(
    r"(.*_at|.*timestamp|created|made|updated|revision_number|serial|version|date|last-modified"
    r"|x-trans-id|x-openstack-request-id)"
)
"""Fields that record when or how often an object was written."""
_RANDOM = frozenset(
    {
        "fingerprint",
        "OS-EXT-SRV-ATTR:instance_name",
        "standard_attr_id",
        "_slot",
        "number",
        "before",
    }
)
_NUMBERED = frozenset({"segmentation_id", "provider:segmentation_id"})
"""Fields for which the cloud takes the next free number, unless the template gives one."""
_SAME_AS_UNSET = [("default_quota", 0), ("readonly", "False"), ("readonly", False)]
"""Fields that the cloud cannot unset, each with the value that it treats as unset."""
_TLS_SETTINGS = frozenset({"tls_ciphers", "tls_versions", "alpn_protocols"})
"""A pool keeps these when its TLS is turned off. They then have no effect."""
_RANGES = frozenset({"allocation_pools", "gateway_ip", "cidr", "prefixes"})
"""Fields with addresses that follow from the template, although the template may omit them."""
_ORDERED = frozenset({"dns_nameservers", "firewall_rules", "port_pair_groups", "command"})


def snapshot(objects, ids, template, ignored=()):
    """Flatten `objects`, a list of objects for each kind, to {path: value}.

    `ids` has the physical ID of each resource. A value that `template` spells out is never masked.
    """
    names = {id: _MARK.sub("/<any>", n) for n, id in sorted(ids.items(), reverse=True) if id}

    def name_of(match):
        id = match[0]
        return f"<{names[id]}>" if id in names else id if id in _seed_ids() else "<id>"

    def unless_given(match):
        return match[0] if re.search(rf"{re.escape(match[0])}\b", template) else "<any>"

    def masked(text, is_range):
        text = _SIGNATURE.sub("<signature>", _ID.sub(name_of, text))
        for pattern in (_TIME, _MARK) if is_range else (_TIME, _MARK, _ADDRESS):
            text = pattern.sub(unless_given, text)
        return text

    def clean(value, field="", is_range=False):
        if isinstance(value, dict):
            if value.get("tls_enabled") is False:
                value = {key: each for key, each in value.items() if key not in _TLS_SETTINGS}
            return {
                masked(key, True): clean(each, key, is_range or key in _RANGES)
                for key, each in value.items()
                if not (key in _RANDOM or key in ignored or _HISTORY.fullmatch(key))
            }
        if field == "user_data" and value:
            value = base64.b64decode(value).decode()
        if (field, value) in _SAME_AS_UNSET:
            return None
        if field in _NUMBERED and not re.search(rf': "?{value}\b', template):
            return value and "<any>"
        if isinstance(value, list):
            items = [clean(item, "", is_range) for item in value]
            items = [item for item in items if item != "stoker<any>"]  # Octavia's tag is the mark.
            return items if field in _ORDERED else sorted(items, key=_as_json)
        return masked(value, is_range) if isinstance(value, str) else value

    prefixes = tuple(each for each in ignored if each.startswith("/"))
    flat = _flattened(clean(objects), "")
    return {path: value for path, value in flat if not f"{path}/".startswith(prefixes)}


def differences(updated, fresh):
    return [
        f"{path} is {updated.get(path)!r:.99}, but a fresh create gives {fresh.get(path)!r:.99}"
        for path in sorted(updated.keys() | fresh.keys())
        if updated.get(path) != fresh.get(path)
    ]


def _flattened(value, path):
    """Services store "no value" as null, "", [] or {}, so all four are left out."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _flattened(each, f"{path}/{key}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            id = str(item.get("id")) if isinstance(item, dict) else ""
            is_named = id.startswith("<") and id != "<id>" and "<any>" not in id
            yield from _flattened(item, f"{path}/{id if is_named else index}")
    elif value not in (None, ""):
        yield path, value


def _as_json(value):
    return json.dumps(dict(_flattened(value, "")), sort_keys=True)


@cache
def _seed_ids():
    return {
        row["id"] for rows in Sandbox(seed=1).inventory(with_seed=True).values() for row in rows
    }
