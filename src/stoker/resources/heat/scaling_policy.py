"""Scaling policies. Each provides a webhook, and `guests.scaling` handles the calls."""

from collections.abc import Iterable
from dataclasses import replace

from stoker.guests import keys, scaling, urls
from stoker.guests.identifiers import derived_id
from stoker.model.diagnostics import PropertyIssue
from stoker.model.instance import Instance
from stoker.model.resource import Context
from stoker.model.values import Properties, Secret, Unknown, Value
from stoker.resources.import_hooks import RENEW, ImportHooks

# Alarms require a well-formed URL. No name under .invalid ever resolves.
_NOWHERE = "http://stoker.invalid"


class ScalingPolicy(ImportHooks):
    generates_values = True
    attributes_in_data = True

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        rule = scaling.native_properties(properties)
        kind = rule["adjustment_type"]
        if rule["min_adjustment_step"] is None or isinstance(kind, Unknown):
            return
        if kind != "percent_change_in_capacity":
            yield PropertyIssue("a smallest step can be given only for an adjustment by percentage")

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        if urls.listener(ctx):
            return await urls.plan_issues(ctx, prefer_swift=False)
        message = (
            "nothing listens for this policy's webhook, so calls to it will not scale the group"
        )
        return [
            PropertyIssue(
                message, suggestion="run the stack through `stoker serve`", severity="warning"
            )
        ]

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.physical_id or derived_id(ctx).hex)
        await ctx.save()
        key = keys.issue(ctx, keys.Purpose.SCALE, urls.listener(ctx) or _NOWHERE, [ctx.name])
        ctx.data["alarm_url"] = urls.presigned(ctx, key, "signal")
        ctx.data["signal_url"] = urls.native_signal(
            ctx, urls.listener(ctx, native=True) or _NOWHERE
        )

    async def delete(self, ctx: Context) -> None:
        keys.revoke(ctx)

    async def attribute(self, ctx: Context, name: str) -> Value:
        """URLs use the current listener, even if it was added after the policy was created."""
        if name == "signal_url":
            listener = urls.listener(ctx, native=True)
            return urls.native_signal(ctx, listener) if listener else ctx.data.get(name)
        if name not in self.schema.attributes:
            return None
        key, listener = keys.current(ctx), urls.listener(ctx)
        if key and listener:
            return urls.presigned(ctx, replace(key, base=listener), "signal")
        return ctx.data.get("alarm_url")

    def import_warning(self, ctx: Context) -> tuple[str, str] | None:
        return "its webhook, and any alarm that calls it, still leads to Heat", RENEW


class CloudFormationPolicy(ScalingPolicy):
    def reference(self, instance: Instance) -> Value:
        return Secret(instance.data.get("alarm_url"))
