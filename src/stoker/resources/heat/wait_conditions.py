"""Wait conditions: each completes when its handle has had enough signals."""

import asyncio
import json
from collections.abc import Iterable, Set
from typing import NoReturn

from stoker.guests import signals, urls
from stoker.guests.swift import GuestContainer
from stoker.guests.uploads import OBJECT
from stoker.model.clock import now
from stoker.model.diagnostics import PropertyIssue
from stoker.model.documents import Document
from stoker.model.errors import NotFound, ResourceFailed, StokerError, TimedOut
from stoker.model.resource import Context, Impact, Readers
from stoker.model.values import Properties, Value
from stoker.resources.heat import overlapping_signals
from stoker.resources.heat.awaited import AwaitedGuests, WaitsForGuests
from stoker.resources.heat.polling import pauses
from stoker.resources.import_hooks import ImportHooks

_LONGEST_REASONS = 2000


class WaitCondition(ImportHooks, WaitsForGuests):
    """Also OS::Heat::SwiftSignal."""

    awaits_readers_of = "handle"
    generates_values = True

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        replace = super().impact(before, after, changed).replace
        return Impact(replace=replace, attributes=set(self.schema.attributes) if changed else set())

    def check_readers(self, properties: Properties, readers: Readers) -> Iterable[PropertyIssue]:
        return overlapping_signals.check(properties.get("count", properties.get("Count")), readers)

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        reference, count = _setting(ctx, "handle"), _setting(ctx, "count")
        handle = signals.find(ctx.documents, reference) if isinstance(reference, str) else None
        if handle is None or not handle.body["url"] or handle.body["swift"] or urls.listener(ctx):
            return ()
        if not isinstance(count, int) or signals.counts(handle.body)[signals.SUCCESS] >= count:
            return ()
        message = f"guests signal at {handle.body['url']}, and this run does not listen there"
        advice = "give --listen that address, unless a service answers there"
        return [PropertyIssue(message, None, advice, "warning")]

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        await self._wait(ctx)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await self._wait(ctx)

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name not in self.schema.attributes:
            return None
        handle = signals.find(ctx.documents, _setting(ctx, "handle"))
        if handle is None:
            return ""
        received = signals.read_all(ctx.documents, handle)
        return json.dumps({id: signal["data"] for id, signal in received.items()})

    async def delete(self, ctx: Context) -> None:
        if handle := signals.find(ctx.documents, _setting(ctx, "handle") or ""):
            signals.remove_condition(ctx.documents, handle.id, ctx.mark)

    def awaited_guests(self, ctx: Context) -> AwaitedGuests:
        handle = signals.find(ctx.documents, _setting(ctx, "handle"))
        return AwaitedGuests([handle.body["url"]] if handle and handle.body["url"] else [])

    async def _wait(self, ctx: Context) -> None:
        count = _setting(ctx, "count")
        handle = await _read_handle(ctx)
        if handle.body["url"] is None:
            return
        ctx.documents.change(
            signals.KIND,
            handle.id,
            lambda it: it | {"conditions": it["conditions"] | {ctx.mark: count}},
        )
        if "deadline" not in ctx.data:
            ctx.data["deadline"] = now() + _setting(ctx, "timeout")
            await ctx.save()

        reported = None
        for pause in pauses(in_swift=bool(handle.body["swift"])):
            if failure := _failure(ctx, handle):
                await _give_up(ctx, handle, failure)
            successes = signals.counts(handle.body)[signals.SUCCESS]
            if successes >= count:
                break
            if (left := ctx.data["deadline"] - now()) <= 0:
                await _give_up(ctx, handle, _timeout(ctx, handle))
            if successes != reported:
                reported = successes
                ctx.waiting(f"signals at {handle.body['url']} ({successes} of {count} received)")
            await asyncio.sleep(min(pause, max(left, 0.001)))
            handle = await _read_handle(ctx)
        del ctx.data["deadline"]


class CloudFormationWaitCondition(WaitCondition):
    awaits_readers_of = "Handle"


def _setting(ctx: Context, name: str) -> Value:
    return ctx.properties.get(name, ctx.properties.get(name.capitalize()))


async def _read_handle(ctx: Context) -> Document:
    """Read the handle, after collecting any new signals from Swift."""
    handle = signals.find(ctx.documents, _setting(ctx, "handle"))
    if handle is None:
        raise NotFound(
            "its handle is not a valid wait condition handle",
            hint="Give it a reference (get_resource or Ref) to a handle.",
        )
    if handle.body["swift"]:
        container = GuestContainer(**handle.body["swift"])
        if uploads := await container.uploads(ctx.cloud, OBJECT, set(handle.body["collected"])):
            signals.collect(ctx.documents, handle.id, uploads)
            return ctx.documents.get(signals.KIND, handle.id) or handle
    return handle


def _reasons(ctx: Context, handle: Document, status: str, after: int = 0) -> list[str]:
    if not signals.counts(handle.body)[status]:
        return []
    return [
        str(signal["reason"])
        for signal in signals.read_all(ctx.documents, handle).values()
        if signal["status"] == status and after < signal["serial"] <= handle.body["received"]
    ]


def _failure(ctx: Context, handle: Document) -> ResourceFailed | None:
    reasons = _reasons(ctx, handle, signals.FAILURE, after=ctx.data.get("answered_for", 0))
    if handle.body["dialect"] == signals.SignalFormat.SWIFT:
        reasons += handle.body["malformed"]
    return ResourceFailed(";".join(reasons)[:_LONGEST_REASONS]) if reasons else None


def _timeout(ctx: Context, handle: Document) -> TimedOut:
    reasons, malformed = _reasons(ctx, handle, signals.SUCCESS), handle.body["malformed"]
    message = f"{len(reasons)} of {_setting(ctx, 'count')} received"
    if reasons:
        message += f" - {';'.join(reasons)[:_LONGEST_REASONS]}"
    url = handle.body["url"]
    message += f" (timed out after {_setting(ctx, 'timeout'):g} s; guests were given {url})"
    if malformed:
        hint = f"A signal came, but was refused. {malformed[-1]}."
    elif handle.body["swift"]:
        hint = (
            "Check that the server can reach that URL, and that it sends a PUT, as curl_cli does."
        )
    else:
        hint = "Check that the server can reach that URL, and that its script gets that far."
    return TimedOut(message, hint=hint)


async def _give_up(ctx: Context, handle: Document, error: StokerError) -> NoReturn:
    """Raise `error`. The next attempt gets the full timeout, and ignores these failure signals."""
    del ctx.data["deadline"]
    ctx.data["answered_for"] = handle.body["received"]
    await ctx.save()
    ctx.documents.change(signals.KIND, handle.id, lambda it: it | {"malformed": []})
    raise error
