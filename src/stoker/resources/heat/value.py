"""OS::Heat::Value and OS::Heat::None: a named value, and a resource that does nothing."""

import contextlib
from collections.abc import Iterable, Mapping, Set

from stoker.guests.identifiers import derived_id
from stoker.model.diagnostics import Remark
from stoker.model.resource import Context, Impact, ResourceType
from stoker.model.values import Properties, Secret, Unknown, Value, reveal

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "number": (int, float),
    "comma_delimited_list": (list,),
    "json": (dict, list),
    "boolean": (bool,),
}


class NamedValue(ResourceType):
    def normalise(self, properties: Properties) -> Properties:
        return {**properties, "value": _converted(properties["value"], reveal(properties["type"]))}

    def check(self, properties: Properties) -> Iterable[Remark]:
        value, wanted = properties["value"], properties["type"]
        if wanted not in _PYTHON_TYPES or isinstance(value, Unknown | None):
            return
        if not isinstance(value, _PYTHON_TYPES[wanted]):
            yield Remark(f"the value is not of the type {wanted}", "value")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        return Impact(attributes={"value"} if changed else set())

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {"value": properties["value"]}


class Nothing(ResourceType):
    """Takes any properties and keeps none, so it never changes. Every attribute is null."""

    def normalise(self, properties: Properties) -> Properties:
        return {}

    async def create(self, ctx: Context) -> None:
        ctx.identify(str(derived_id(ctx)))


def _converted(value: Value, wanted: Value) -> Value:
    """The value as the type wanted, or unchanged if it cannot be one."""
    if isinstance(value, Secret):
        return Secret(_converted(value.value, wanted))
    if wanted == "string" and isinstance(value, int | float):
        return str(value)
    if not isinstance(value, str):
        return value
    if wanted == "number":
        for number in (int, float):
            with contextlib.suppress(ValueError):
                return number(value)
    if wanted == "boolean":
        return {"true": True, "false": False}.get(value.lower(), value)
    if wanted == "comma_delimited_list":
        return value.split(",") if value else []
    return value
