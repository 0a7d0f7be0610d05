"""IAM users, their keys and access policies. They let guests read metadata, and nothing else."""

from collections.abc import Iterable, Mapping, Set

from stoker.guests import keys, urls
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import NotFound
from stoker.model.instance import Instance
from stoker.model.resource import Context, ResourceType
from stoker.model.values import Properties, Value, reveal
from stoker.resources.import_hooks import RENEW, ImportHooks


class AccessPolicy(ResourceType):
    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        await ctx.save()
        await self.update(ctx, set())

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        body = {"resources": ctx.properties["AllowedResources"]}
        ctx.documents.put(
            keys.POLICY, keys.policy_id(ctx.stack.id, ctx.name), body, ctx.stack.root_id
        )

    async def delete(self, ctx: Context) -> None:
        ctx.documents.delete(keys.POLICY, keys.policy_id(ctx.stack.id, ctx.name))

    def reference(self, instance: Instance) -> Value:
        return instance.name


class User(ResourceType):
    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["LoginProfile"]:
            yield PropertyIssue(
                "the user cannot log in to the cloud", "LoginProfile", severity="warning"
            )
        policies = properties["Policies"]
        if isinstance(policies, list) and any(isinstance(policy, dict) for policy in policies):
            message = "a policy document has no effect: only OS::Heat::AccessPolicy resources do"
            yield PropertyIssue(message, "Policies", severity="warning")


class AccessKey(ImportHooks):
    generates_values = True

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if properties["Status"] == "Inactive":
            yield PropertyIssue("the key is active all the same", "Status", severity="warning")

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        if urls.listener(ctx):
            return ()
        message = "only Stoker accepts this key, and nothing listens for guests"
        return [PropertyIssue(message, None, "run with --listen, or use `stoker serve`", "warning")]

    def predict(self, properties: Properties) -> Mapping[str, Value]:
        return {"UserName": properties["UserName"]}

    async def create(self, ctx: Context) -> None:
        user = ctx.peer(ctx.properties["UserName"])
        if user is None or user.kind != "AWS::IAM::User":
            raise NotFound(
                f"could not find user {ctx.properties['UserName']}",
                hint="Give UserName a reference to an AWS::IAM::User of this stack.",
            )
        ctx.identify(keys.key_id(ctx))
        await ctx.save()
        policies = [
            policy
            for policy in reveal(user.properties.get("Policies")) or ()
            if isinstance(policy, str)
        ]
        keys.issue(ctx, keys.Purpose.READ, urls.listener(ctx) or "", None, policies)

    async def delete(self, ctx: Context) -> None:
        keys.revoke(ctx)

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name == "SecretAccessKey":
            key = keys.current(ctx)
            return key.secret if key else None
        return await super().attribute(ctx, name)

    def import_warning(self, ctx: Context) -> tuple[str, str] | None:
        return "its key is good for Heat only", RENEW
