"""Formats the parts that several of Heat's response bodies share."""

import json
from collections.abc import Collection, Mapping

from stoker.api import template_errors
from stoker.model.instance import Instance
from stoker.model.masking import shown_id
from stoker.model.values import MASK, Value, display, has_secret, reveal
from stoker.operations.stack_info import timestamp

__all__ = ["NO_DESCRIPTION", "output", "parameters", "resource_facts", "timestamp"]

NO_DESCRIPTION = "No description"


def parameters(values: Mapping[str, Value], in_json: Collection[str]) -> dict[str, str]:
    return {name: _as_text(value, name in in_json) for name, value in values.items()}


def output(
    name: str, stored: Mapping[str, Value], *, resolved: bool = True, in_clear: bool = False
) -> dict[str, Value]:
    """`in_clear` is for a caller who may change the stack, and so could expose any secret."""
    shown = {"output_key": name, "description": stored.get("description") or "No description given"}
    if resolved:
        shown["output_value"] = (reveal if in_clear else display)(stored.get("value"))
    if resolved and "error" in stored:
        shown["output_error"] = template_errors.output_error(stored["error"])
    return shown


def resource_facts(
    name: str, type: str, instance: Instance | None, *, in_clear: bool
) -> dict[str, Value]:
    id = instance and (instance.physical_id if in_clear else shown_id(instance))
    return {
        "resource_name": name,
        "resource_type": type,
        "physical_resource_id": id or "",
        "resource_status": instance.state if instance else "INIT_COMPLETE",
        "resource_status_reason": instance.reason if instance else "",
        "creation_time": instance and timestamp(instance.created_at),
        "updated_time": instance and timestamp(instance.updated_at or instance.created_at),
    }


def _as_text(value: Value, is_json: bool) -> str:
    if has_secret(value):
        return MASK
    if isinstance(value, list) and not is_json and all(isinstance(each, str) for each in value):
        return ",".join(value)
    return json.dumps(value) if isinstance(value, dict | list) else str(value)
