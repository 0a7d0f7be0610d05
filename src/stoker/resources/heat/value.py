"""OS::Heat::Value and OS::Heat::None: a named value, and a resource that does nothing."""

from collections.abc import Iterable, Mapping, Set

from stoker.guests.identifiers import derived_id
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, Impact, ResourceType
from stoker.model.values import Properties, Unknown, Value


class NamedValue(ResourceType):
    """As in Heat, `type` only checks the value. It does not convert it."""

    is_self_contained = True

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        value, wanted = properties["value"], properties["type"]
        if not isinstance(value, Unknown | None) and not _fits(value, wanted):
            yield PropertyIssue(f"the value is not of the type {wanted}", "value")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        return Impact(attributes={"value"} if changed else set())

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {"value": properties["value"]}


class Nothing(ResourceType):
    """Takes any properties and keeps none, so it never changes. Every attribute is null."""

    is_self_contained = True

    def normalise(self, properties: Properties) -> Properties:
        return {}

    async def create(self, ctx: Context) -> None:
        ctx.identify(str(derived_id(ctx)))


def _fits(value: Value, wanted: Value) -> bool:
    match wanted:
        case "string":
            return not isinstance(value, dict | list)
        case "number":
            try:
                float(value)
            except (TypeError, ValueError, OverflowError):
                return False
        case "boolean":
            return str(value).lower() in ("true", "false")
        case "comma_delimited_list":
            return isinstance(value, list | str)
        case "json":
            return isinstance(value, dict | list | str)
    return True
