"""Applies a scaling policy to its group's private data, when the policy's webhook is called."""

import math

from stoker.model.clock import now
from stoker.model.errors import Refused
from stoker.model.instance import Instance, Status
from stoker.model.values import Properties, Value, reveal

_AWS_NAMES = {
    "AutoScalingGroupName": "auto_scaling_group_id",
    "ScalingAdjustment": "scaling_adjustment",
    "AdjustmentType": "adjustment_type",
    "MinAdjustmentStep": "min_adjustment_step",
    "Cooldown": "cooldown",
    "ChangeInCapacity": "change_in_capacity",
    "ExactCapacity": "exact_capacity",
    "PercentChangeInCapacity": "percent_change_in_capacity",
}


class NoAction(Refused):
    """The call was valid, but there is nothing to do now. The caller gets no error."""


def native_properties(policy: Properties) -> Properties:
    native = {_AWS_NAMES.get(name, name): value for name, value in reveal(policy).items()}
    kind = native["adjustment_type"]
    return {**native, "adjustment_type": _AWS_NAMES.get(kind, kind)}


def group_id(policy: Instance) -> str:
    """The physical ID of the group that a policy resizes."""
    return str(native_properties(policy.properties)["auto_scaling_group_id"])


def adjust(policy: Instance, group: Instance) -> dict[str, Value]:
    """The group's new data. Converging the stack then gives the group that `size`."""
    rule, data = native_properties(policy.properties), group.data
    if "max_size" not in data:
        raise Refused(f"{group.path} is not an auto scaling group")
    if group.status != Status.COMPLETE or group.action == "SUSPEND":
        raise NoAction(f"{group.path} is {group.state}")
    if (left := cooldown_end(group) - now()) > 0:
        raise NoAction(f"{group.path} is in its cooldown for another {math.ceil(left)} s")
    size = min(max(_resized(data["size"], rule), data["min_size"]), data["max_size"])
    if size == data["size"]:
        raise NoAction(f"{group.path} stays at {size} members")
    cooldown = data["cooldown"] if rule.get("cooldown") is None else rule["cooldown"]
    return with_cooldown({**data, "size": size, "rest": cooldown})


def cooldown_end(group: Instance) -> float:
    return float(group.data.get("resting_until", group.created_at + group.data["cooldown"]))


def with_cooldown(data: dict[str, Value]) -> dict[str, Value]:
    """Return the data with the cooldown starting now. Call this when the resize has finished."""
    return {**data, "resting_until": now() + max(data["rest"], 0)}


def _resized(size: int, rule: Properties) -> int:
    amount = rule["scaling_adjustment"]
    if rule["adjustment_type"] == "exact_capacity":
        return int(amount)
    if rule["adjustment_type"] == "change_in_capacity":
        return size + int(amount)
    share = abs(size * amount / 100)
    # Less than one member rounds up, and anything more rounds down.
    step = max(math.ceil(share) if share < 1 else int(share), rule.get("min_adjustment_step") or 0)
    return size + (step if amount > 0 else -step)
