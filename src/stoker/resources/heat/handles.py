"""Wait handles: each gives guests one URL for their signals, at the listener or in Swift."""

import json
import shlex
from collections.abc import Iterable, Set
from functools import partial

from stoker.guests import keys, signals, swift, uploads, urls
from stoker.guests.identifiers import derived_id
from stoker.guests.signals import SignalFormat
from stoker.guests.swift import GuestContainer
from stoker.model.diagnostics import PropertyIssue
from stoker.model.instance import Instance
from stoker.model.resource import Context, Difference, Health, Impact
from stoker.model.values import Properties, Secret, Value
from stoker.resources.import_hooks import RENEW, HeatResource, ImportHooks

AVOID_SWIFT = "avoid_swift"
"""A key in `Context.plan_notes`: Swift could lose this handle's signals, so use the listener."""

_JSON = "-H 'Content-Type: application/json'"
# Swift refuses a PUT with no length, and a signal with no body is a success.
_EMPTY_BODY = "--data-binary ''"


class Handle(ImportHooks):
    dialect: SignalFormat
    referred_to_by_url = True
    generates_values = True

    def transport(self, properties: Properties) -> Value:
        raise NotImplementedError

    def uses_swift(self, ctx: Context) -> bool:
        if "url" in ctx.data or GuestContainer.of(ctx):
            return GuestContainer.of(ctx) is not None
        if self.transport(ctx.properties) == "NO_SIGNAL" or not urls.swift_root(ctx):
            return False
        return bool(self._url_options(ctx)["prefer_swift"] or not urls.listener(ctx))

    def url_attributes(self, ctx: Context) -> tuple[set[str], set[str]]:
        """The attributes with a shared Swift URL, and those that name a new object for each signal.

        The name "" means the handle's reference.
        """
        shared = {"endpoint", "signal", *([""] if self.referred_to_by_url else [])}
        if "url" in ctx.data and "prefix_url" not in ctx.data:
            return shared | {"curl_cli"}, set()
        by_token = self.transport(ctx.properties) == "TOKEN_SIGNAL"
        return shared, {"curl_cli"} if by_token or self.dialect == SignalFormat.SWIFT else set()

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        if self.transport(ctx.properties) == "NO_SIGNAL":
            return ()
        return await urls.plan_issues(ctx, **self._url_options(ctx))

    async def signal_url(self, ctx: Context) -> str | None:
        if self.transport(ctx.properties) == "NO_SIGNAL":
            return None
        return await urls.choose(ctx, **self._url_options(ctx)) or urls.swift_root(ctx)

    async def create(self, ctx: Context) -> None:
        id = ctx.physical_id or derived_id(ctx).hex
        ctx.identify(id)
        await ctx.save()
        url = ctx.data["url"] = await self._open(ctx)
        if container := GuestContainer.of(ctx):
            ctx.data["prefix_url"] = container.url(ctx, uploads.OBJECT, "PUT", as_prefix=True)
        route = {"url": url and urls.without_secret(url), "swift": ctx.data.get("swift")}
        reference = url if url and self.referred_to_by_url else id
        signals.open_handle(ctx.documents, id, reference, self.dialect, route)

    def reference(self, instance: Instance) -> Value:
        if self.referred_to_by_url and "url" in instance.data:
            return Secret(instance.data["url"])
        return super().reference(instance)

    async def health(self, ctx: Context) -> Health:
        # A handle cannot be missing before its creation has produced a URL.
        lost = "url" in ctx.data and not ctx.documents.get(signals.KIND, ctx.physical_id or "")
        return Health.MISSING if lost else Health.HEALTHY

    async def missing_parts(self, ctx: Context) -> Iterable[Difference]:
        return await swift.missing_parts(ctx)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        if container := GuestContainer.of(ctx):
            await container.create(ctx.cloud, keep_versions=True)

    async def delete(self, ctx: Context) -> None:
        keys.revoke(ctx)
        if container := GuestContainer.of(ctx):
            await container.remove(ctx.cloud)
        ctx.documents.delete(signals.KIND, ctx.physical_id or "")

    async def suspend(self, ctx: Context) -> None:
        ctx.documents.change(
            signals.KIND, ctx.physical_id or "", lambda it: it | {"suspended": True}
        )

    async def resume(self, ctx: Context) -> None:
        ctx.documents.change(
            signals.KIND, ctx.physical_id or "", lambda it: it | {"suspended": False}
        )

    async def _open(self, ctx: Context) -> str | None:
        transport = self.transport(ctx.properties)
        if transport == "NO_SIGNAL":
            return None
        # An earlier attempt that chose Swift has left a container, so the choice stands.
        options = self._url_options(ctx) | ({"prefer_swift": True} if "swift" in ctx.data else {})
        open_swift = partial(GuestContainer.open, ctx, "PUT", for_signals=True)
        listener = await urls.choose(ctx, open_swift, **options)
        if listener is None:
            return GuestContainer(**ctx.data["swift"]).url(ctx, uploads.OBJECT, "PUT")
        key = keys.issue(ctx, keys.Purpose.SIGNAL, listener, [ctx.name])
        if transport == "TOKEN_SIGNAL":
            ctx.data["token"] = key.token
            return urls.native_signal(ctx, listener)
        return urls.presigned(ctx, key, "signal" if transport == "HEAT_SIGNAL" else "waitcondition")

    def _url_options(self, ctx: Context) -> dict[str, Value]:
        transport = self.transport(ctx.properties)
        # `--listen` is how a user keeps signals out of Swift without editing the template.
        avoid_swift = ctx.guest_urls.temporary or ctx.plan_notes.get(AVOID_SWIFT)
        return {
            "prefer_swift": transport == "TEMP_URL_SIGNAL" and not avoid_swift,
            "native": transport == "TOKEN_SIGNAL",
        }

    async def import_from_heat(
        self, ctx: Context, instance: Instance, source: HeatResource
    ) -> None:
        # Heat's physical ID for some handles is their signed URL, which must not be shown.
        reference, is_url = source.physical_id, "://" in source.physical_id
        id = instance.physical_id = derived_id(ctx).hex if is_url else reference
        url = ctx.data["url"] = reference if is_url else source.attributes.get("endpoint")
        route = {"url": url and urls.without_secret(url), "swift": None}
        signals.open_handle(ctx.documents, id, reference, self.dialect, route)

    def import_warning(self, ctx: Context) -> tuple[str, str] | None:
        return "its signal URL, and any copy inside a guest, still leads to Heat", RENEW


class WaitConditionHandle(Handle):
    dialect = SignalFormat.NATIVE
    referred_to_by_url = False

    def transport(self, properties: Properties) -> Value:
        return properties["signal_transport"]

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        issues = list(await super().preflight(ctx))
        transport = self.transport(ctx.properties)
        if transport == "ZAQAR_SIGNAL":
            message = "a handle cannot take signals through Zaqar"
            issues.append(
                PropertyIssue(message, "signal_transport", "use TOKEN_SIGNAL or CFN_SIGNAL")
            )
        if transport == "HEAT_SIGNAL":
            message = "the guest gets no Keystone user: the alarm_url in `signal` needs no login"
            issues.append(PropertyIssue(message, "signal_transport", severity="warning"))
        return issues

    async def attribute(self, ctx: Context, name: str) -> Value:
        url, token = ctx.data.get("url"), ctx.data.get("token", "")
        by_token = self.transport(ctx.properties) == "TOKEN_SIGNAL"
        if name == "signal":
            return json.dumps({"alarm_url": url} if url and not by_token else {})
        if not by_token or url is None:
            return None
        if token:
            headers = f"-H 'X-Auth-Token: {token}' {_JSON} -H 'Accept: application/json'"
            command = f"curl -i -X POST {headers} {url}"
        else:
            command = f"curl -i -X PUT {_JSON} {_EMPTY_BODY} {_curl_target(ctx)}"
        return {"token": token, "endpoint": url, "curl_cli": command}.get(name)


class SwiftSignalHandle(Handle):
    service = urls.SWIFT
    dialect = SignalFormat.SWIFT

    def transport(self, properties: Properties) -> Value:
        return "TEMP_URL_SIGNAL"

    async def create(self, ctx: Context) -> None:
        # Older handles keep their command, as a change would replace their servers.
        ctx.data["sends_length"] = True
        await super().create(ctx)

    async def attribute(self, ctx: Context, name: str) -> Value:
        url = ctx.data.get("url", "")
        empty_body = f"{_EMPTY_BODY} " if ctx.data.get("sends_length") else ""
        command = f"curl -i -X PUT {empty_body}{_curl_target(ctx)}"
        return {"token": "", "endpoint": url, "curl_cli": command}.get(name)


class CloudFormationHandle(Handle):
    dialect = SignalFormat.AWS

    def transport(self, properties: Properties) -> Value:
        return "CFN_SIGNAL"


class UpdateHandle(CloudFormationHandle):
    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        return Impact(replace={"@update"}, forced={"@update"})


def _curl_target(ctx: Context) -> str:
    """A handle with no `prefix_url` keeps its command, as a change would replace its servers."""
    prefix_url = ctx.data.get("prefix_url")
    return uploads.shell_word(prefix_url) if prefix_url else shlex.quote(ctx.data.get("url", ""))
