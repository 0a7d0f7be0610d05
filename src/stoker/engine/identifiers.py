"""Picks the IDs and IP addresses out of a value, ignoring statuses, counters and times."""

import re
from ipaddress import ip_address

from stoker.model.values import Value, dumps

_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_MAYBE_ADDRESS = re.compile(r'(?<=")[0-9a-fA-F.:]+(?=")')


def identifiers(value: Value) -> set[str]:
    text = dumps(value)
    return {*_ID.findall(text), *filter(_is_address, _MAYBE_ADDRESS.findall(text))}


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return True
