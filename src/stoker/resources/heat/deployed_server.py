"""OS::Heat::DeployedServer: an agent's settings and deployments, with no server in Nova."""

from collections.abc import Iterable, Set

from stoker.guests import agent, swift
from stoker.guests.identifiers import derived_id
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context, Difference, Impact
from stoker.model.values import Properties, Value
from stoker.resources.import_hooks import AGENT_POLLS_HEAT, ImportHooks


class DeployedServer(ImportHooks):
    updates_metadata = True

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        return Impact(attributes={"os_collect_config"} if changed - {"name"} else set())

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        return await agent.preflight(ctx)

    async def missing_parts(self, ctx: Context) -> Iterable[Difference]:
        return await swift.missing_parts(ctx)

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.physical_id or str(derived_id(ctx)))
        await agent.connect(ctx)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await agent.connect(ctx)

    async def delete(self, ctx: Context) -> None:
        await agent.disconnect(ctx)

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "os_collect_config":
            return agent.collect_config(ctx)
        return (ctx.properties["name"] or ctx.generated_name) if name == "name" else None

    def import_warning(self, ctx: Context) -> tuple[str, str] | None:
        return AGENT_POLLS_HEAT
