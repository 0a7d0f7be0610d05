"""Turns a value's old and new form into a `PropertyChange` that is safe to show."""

from stoker.model.plan import PropertyChange
from stoker.model.values import MASK, Secret, Unknown, Value, display, has_secret, is_known


def value_change(
    name: str, before: Value, after: Value, *, forces_replacement: bool = False
) -> PropertyChange:
    old, new = (None, display(after)) if before is None else _shown(before, after)
    return PropertyChange(name, old, new, forces_replacement, _unknown_parts(after, new))


def _unknown_parts(value: Value, shown: Value) -> Value:
    """Follows the shape of the shown value, so that the shape of a masked value stays hidden."""
    if is_known(value):
        return False
    if isinstance(shown, dict):
        return {key: _unknown_parts(value[key], item) for key, item in shown.items()}
    if isinstance(shown, list):
        return list(map(_unknown_parts, value, shown))
    return True


def _shown(before: Value, after: Value) -> tuple[Value, Value]:
    """Mask both values if either is secret, because one value would give the other away."""
    if has_secret(before) != has_secret(after):
        return _masked(before), _masked(after)
    if isinstance(before, dict) and isinstance(after, dict):
        both = {key: _shown(before[key], after[key]) for key in before.keys() & after.keys()}
        return (
            {key: both[key][0] if key in both else display(item) for key, item in before.items()},
            {key: both[key][1] if key in both else display(item) for key, item in after.items()},
        )
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        pairs = list(map(_shown, before, after))
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if isinstance(before, Secret) or isinstance(after, Secret):
        return _masked(before), _masked(after)
    return display(before), display(after)


def _masked(value: Value) -> Value:
    return display(value) if value is None or isinstance(value, Unknown) else MASK
