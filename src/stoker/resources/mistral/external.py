"""OS::Mistral::ExternalResource: each lifecycle action executes a workflow.

An execution's ID is chosen here, and stored before the request. Given a known ID, Mistral returns
the existing execution, so an action that is repeated after a crash runs only once.
"""

import json
from collections.abc import Set
from uuid import NAMESPACE_OID, uuid5

from stoker.model.errors import ResourceFailed
from stoker.model.resource import Context, Impact, ResourceType
from stoker.model.values import Properties, Unknown, Value, select
from stoker.resources.mistral.workflow import EXECUTIONS, MISTRAL, naming

_ENDS = ("SUCCESS", "ERROR", "CANCELLED")
_LONGEST_ID = 255


class ExternalResource(ResourceType):
    service = MISTRAL

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        replace = set(super().impact(before, after, changed).replace)
        watched = after["replace_on_change_inputs"] or ()
        if "input" in changed and (
            isinstance(watched, Unknown)
            or any(select(before["input"], [k]) != select(after["input"], [k]) for k in watched)
        ):
            replace.add("input")
        forced = {"input"} if after["always_update"] is True else set()
        return Impact(replace=replace, forced=forced, attributes={"output"})

    async def attribute(self, ctx: Context, name: str) -> Value:
        return ctx.data.get("output", {})

    async def create(self, ctx: Context) -> None:
        if not ctx.physical_id:
            execution = await self._run(ctx, "CREATE")
            chosen = ctx.data.get("output", {}).get("resource_id")
            ctx.identify(str(chosen or execution or ctx.generated_name)[:_LONGEST_ID])

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await self._run(ctx, "UPDATE")

    async def suspend(self, ctx: Context) -> None:
        await self._run(ctx, "SUSPEND")

    async def resume(self, ctx: Context) -> None:
        await self._run(ctx, "RESUME")

    async def delete(self, ctx: Context) -> None:
        if "runs" in ctx.data or ctx.physical_id:
            await self._run(ctx, "DELETE")

    async def _run(self, ctx: Context, step: str) -> str | None:
        """Run the step's workflow, if it has one, and return the execution's ID."""
        if not (action := ctx.properties["actions"].get(step)):
            return None
        params = dict(action["params"] or {})
        if "output" in ctx.data:
            params["env"] = params.get("env", {}) | {"heat_extresource_data": ctx.data["output"]}
        body = naming(action["workflow"]) | {
            "description": ctx.properties["description"],
            "input": json.dumps(ctx.properties["input"] or {}, sort_keys=True),
            "params": json.dumps(params),
        }
        runs = ctx.data.setdefault("runs", 0)
        id = str(uuid5(NAMESPACE_OID, f"{ctx.mark}/{step}/{runs}/{body['input']}"))
        await ctx.save()
        await ctx.cloud.request(
            MISTRAL, "POST", EXECUTIONS.path, json=body | {"id": id}, repeatable=True
        )
        ctx.waiting(awaited := f"execution {id} of workflow {action['workflow']}")
        ended = await ctx.cloud.watch(
            EXECUTIONS, id, lambda now: now is None or now["state"] in _ENDS, awaited
        )
        ctx.data["runs"] = runs + 1
        if ended is None or ended["state"] != "SUCCESS":
            reason = (ended.get("state_info") or ended["state"]) if ended else "it was deleted"
            raise ResourceFailed(f"{awaited} failed: {reason}")
        ctx.data["output"] = ctx.data.get("output", {}) | json.loads(ended["output"] or "{}")
        return id
