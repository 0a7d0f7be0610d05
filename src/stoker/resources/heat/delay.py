"""OS::Heat::Delay and TestResource: resources whose only work is to take time, or to fail."""

import asyncio
import random
from collections.abc import Iterable, Mapping, Set

from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import ResourceFailed
from stoker.model.resource import Context, Impact, ResourceType
from stoker.model.values import Properties, Value


class Delay(ResourceType):
    is_self_contained = True

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        await self._wait(ctx, "CREATE")

    async def delete(self, ctx: Context) -> None:
        await self._wait(ctx, "DELETE")

    async def suspend(self, ctx: Context) -> None:
        await self._wait(ctx, "SUSPEND")

    async def resume(self, ctx: Context) -> None:
        await self._wait(ctx, "RESUME")

    async def _wait(self, ctx: Context, action: str) -> None:
        properties = ctx.properties
        if action in properties["actions"]:
            jitter = properties["max_jitter"] * properties["jitter_multiplier"]
            await _sleep(ctx, properties["min_wait"] + jitter * random.random())


class TestResource(ResourceType):
    is_self_contained = True

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["client_name"]:
            yield PropertyIssue(
                "no service is polled while it waits", "client_name", severity="warning"
            )

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        replace = set(super().impact(before, after, changed).replace)
        if "value" not in changed:
            return Impact(replace=replace)
        if after["update_replace"]:
            replace.add("value")
        return Impact(replace=replace, attributes={"output"})

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {} if properties["attr_wait_secs"] else {"output": properties["value"]}

    async def attribute(self, ctx: Context, name: str) -> Value:
        await _sleep(ctx, ctx.properties["attr_wait_secs"])
        return ctx.properties["value"] if name == "output" else None

    async def create(self, ctx: Context) -> None:
        if not ctx.properties["fail"]:
            ctx.identify(ctx.generated_name)
        await self._act(ctx, "create")

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await self._act(ctx, "update", slowly="value" in changed)

    async def delete(self, ctx: Context) -> None:
        await self._act(ctx, "delete")

    async def _act(self, ctx: Context, action: str, *, slowly: bool = True) -> None:
        if slowly:
            seconds = (ctx.properties["action_wait_secs"] or {}).get(action)
            await _sleep(ctx, ctx.properties["wait_secs"] if seconds is None else seconds)
        if ctx.properties["fail"] and action != "delete":
            raise ResourceFailed(f"Test Resource failed {ctx.name}")


async def _sleep(ctx: Context, seconds: float) -> None:
    """A negative time sleeps for ever."""
    if seconds > 0:
        ctx.waiting(f"{seconds:g} s to pass")
        await asyncio.sleep(seconds)
    while seconds < 0:
        ctx.waiting("the operation to time out or be cancelled")
        await asyncio.sleep(3600)
