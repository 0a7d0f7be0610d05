"""OS::Mistral::CronTrigger. Mistral deletes a trigger after it fires for the last time."""

import json
from collections.abc import Iterable

from stoker.model.cloud import Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, Health
from stoker.model.values import Properties, Value
from stoker.resources.mistral.workflow import TRIGGERS, naming
from stoker.resources.named import NamedType


def _runs_out(properties: Properties) -> bool:
    return bool(properties["count"] or not properties["pattern"])


class CronTrigger(NamedType):
    collection = TRIGGERS
    fields = {"first_time": "first_execution_time", "count": "remaining_executions"}

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if not properties["pattern"] and not properties["first_time"]:
            yield PropertyIssue("a pattern or a first_time is required")

    def encode(self, name: str, value: Value) -> Json:
        if name == "workflow":
            return naming(value["name"]) | {"workflow_input": json.dumps(value["input"] or {})}
        return super().encode(name, value) if value != "" else {}

    async def health(self, ctx: Context) -> Health:
        return Health.HEALTHY if _runs_out(ctx.properties) else await super().health(ctx)

    async def observe(self, ctx: Context) -> Properties:
        """A trigger that has run out is healthy, but has no object."""
        return await super().observe(ctx) if await self.read(ctx) else {}

    def wanted(self, ctx: Context) -> Properties:
        """Nothing about a trigger can be changed, and Mistral counts its executions down."""
        return {}

    async def attribute(self, ctx: Context, name: str) -> Value:
        if _runs_out(ctx.properties) and await self.read(ctx) is None:
            return 0 if name == "remaining_executions" else None
        return await super().attribute(ctx, name)
