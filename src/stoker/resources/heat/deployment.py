"""Software deployments: for each action, send the server's agent a config and await its answer."""

import asyncio
import contextlib
import json
from collections.abc import Iterable, Set
from functools import partial

from stoker.guests import configs, deployments, keys, servers, signals, uploads, urls
from stoker.guests.identifiers import derived_id
from stoker.guests.swift import GuestContainer
from stoker.model.clock import now
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Gone, Invalid, NotFound, Refused, ResourceFailed
from stoker.model.facts import Need, Peers
from stoker.model.instance import Instance
from stoker.model.resource import Context, Impact
from stoker.model.values import Properties, Secret, Value, same
from stoker.resources import ordering
from stoker.resources.heat import deployment_config
from stoker.resources.heat.awaited import AwaitedGuests, WaitsForGuests
from stoker.resources.heat.configs import holds_secret
from stoker.resources.heat.polling import pauses
from stoker.resources.import_hooks import HeatResource, ImportHooks
from stoker.resources.nova import api as nova

_SERVER_CHECK_SECONDS = 10.0
# An agent ignores a copy in Swift unless it is newer, in whole seconds, than the last it read.
_REPUBLISH_SECONDS = 1.5
_STDERR_TAIL = 500


class SoftwareDeployment(ImportHooks, WaitsForGuests):
    """Also implements StructuredDeployment, which adds an `input_key`."""

    awaits_guest_in = "server"

    async def signal_url(self, ctx: Context) -> str | None:
        if ctx.properties["signal_transport"] == "NO_SIGNAL":
            return None
        return await urls.choose(ctx, prefer_swift=_prefers_swift(ctx)) or urls.swift_root(ctx)

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return ordering.needs_whole_server(properties["server"], peers, "a deployment")

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        replace = super().impact(before, after, changed).replace
        return Impact(replace=replace, attributes={"*"} if changed else set())

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        issues = await urls.plan_issues(ctx, prefer_swift=_prefers_swift(ctx))
        if ctx.properties["signal_transport"] == "ZAQAR_SIGNAL":
            message = "Zaqar is not used: the agent is told to answer at a URL instead"
            issues.append(PropertyIssue(message, "signal_transport", severity="warning"))
        stored = ctx.peer(ctx.physical_id or "")
        action = "UPDATE" if stored and stored.was_created else "CREATE"
        return [*issues, *_polling_issues(ctx, action)]

    async def deletion_issues(self, ctx: Context) -> Iterable[PropertyIssue]:
        if ctx.data.get("undeployed") or _has_lost_config(ctx, ctx.properties):
            return ()
        errors = [issue for issue in _polling_issues(ctx, "DELETE") if issue.severity == "error"]
        return errors if errors and not await _server_is_gone(ctx) else ()

    async def create(self, ctx: Context) -> None:
        _require_agent(ctx)
        ctx.identify(ctx.physical_id or str(derived_id(ctx)))
        await _run(ctx, "CREATE", ctx.properties)

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        if _must_start_over(ctx):
            await _run(ctx, "DELETE", ctx.before)
            ctx.data.update(fixed_inputs={}, starting_over=True)
            await ctx.save()
        await _run(ctx, "CREATE" if ctx.data.get("starting_over") else "UPDATE", ctx.properties)
        ctx.data.pop("starting_over", None)

    async def suspend(self, ctx: Context) -> None:
        await _run(ctx, "SUSPEND", ctx.properties)

    async def resume(self, ctx: Context) -> None:
        await _run(ctx, "RESUME", ctx.properties)

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id is None:
            return
        if not ctx.data.get("undeployed"):
            await _run(ctx, "DELETE", ctx.properties)
            ctx.data["undeployed"] = True
            await ctx.save()
        ctx.documents.delete(deployments.KIND, ctx.physical_id)
        _drop_sent_configs(ctx)
        with contextlib.suppress(Gone):
            await servers.publish(ctx.cloud, ctx.documents, ctx.properties["server"])
        keys.revoke(ctx)
        if container := GuestContainer.of(ctx):
            await container.remove(ctx.cloud)

    async def attribute(self, ctx: Context, name: str) -> Value:
        deployment = ctx.documents.get(deployments.KIND, ctx.physical_id or "")
        if name == "show":
            return deployments.view(deployment) if deployment else None
        outputs = (deployment.body["output_values"] if deployment else None) or {}
        if name in outputs or name in deployments.STANDARD_OUTPUTS:
            value = outputs.get(name)
            secret = name != "deploy_status_code" and holds_secret(ctx, ctx.properties["config"])
            return Secret(value) if secret and value is not None else value
        declared = [
            output["name"] for output in deployment_config.source(ctx, ctx.properties)["outputs"]
        ]
        if name not in declared:
            known = ", ".join([*declared, *deployments.STANDARD_OUTPUTS])
            raise NotFound(f"the config declares no output {name}", hint=f"It has: {known}.")
        return None

    def awaited_guests(self, ctx: Context) -> AwaitedGuests:
        server = ctx.properties["server"]
        called = (servers.polled_url(ctx.documents, server), ctx.data.get("reply_url"))
        return AwaitedGuests([url for url in called if url], server)

    async def import_from_heat(
        self, ctx: Context, instance: Instance, source: HeatResource
    ) -> None:
        """Keeps the ID of the last config, so that the guest does not run it again."""

        async def read(kind: str, id: str) -> dict[str, Value]:
            reply = await ctx.cloud.request("orchestration", "GET", f"/{kind}s/{id}")
            return dict(reply.json[kind])

        if not source.physical_id:
            return
        deployment = await read("software_deployment", source.physical_id)
        config = await read("software_config", deployment["config_id"])
        configs.create(ctx.documents, config, id=config["id"], owner=ctx.stack.root_id)
        deployments.create(ctx.documents, deployment, id=source.physical_id)
        ctx.data["sent"] = [config["id"]]


def _prefers_swift(ctx: Context) -> bool:
    return bool(ctx.properties["signal_transport"] == "TEMP_URL_SIGNAL")


def _polling_issues(ctx: Context, action: str) -> list[PropertyIssue]:
    """The properties may hold Unknowns."""
    properties = ctx.properties
    server, config_id = properties["server"], properties["config"]
    if not isinstance(server, str) or not isinstance(properties["actions"], list):
        return []
    stored = ctx.documents.get(configs.KIND, config_id) if isinstance(config_id, str) else None
    config = stored.body if stored else configs.body({})
    issue = servers.polling_issue(ctx, server)
    return [issue] if issue and deployment_config.applies(config, properties, action) else []


def _has_lost_config(ctx: Context, properties: Properties) -> bool:
    return bool(properties["config"]) and not ctx.documents.get(configs.KIND, properties["config"])


def _require_agent(ctx: Context) -> None:
    """Refuse a server that no agent can answer from, instead of waiting for the timeout."""
    id = ctx.properties["server"]
    peer, server = ctx.peer(id), ctx.documents.get(servers.KIND, id)
    if peer and peer.properties.get("user_data_format") in ("RAW", "HEAT_CFNTOOLS"):
        # Such a server can still read its deployments from a service, with its own credentials.
        if ctx.properties["signal_transport"] == "NO_SIGNAL" and urls.listener_lasts(ctx):
            return
        raise Refused(
            f"the server {peer.path} is not set up to take deployments",
            hint="Set its user_data_format to SOFTWARE_CONFIG.",
        )
    if server and not server.body["reachable"]:
        raise Refused(
            f"the server {id} was made when guests had no way to reach Stoker",
            hint="Replace it with `stoker up --replace`, so that its agent is given a URL.",
        )


def _fixed_inputs(config: dict[str, Value], properties: Properties) -> dict[str, Value]:
    inputs = deployment_config.given_inputs(config, properties)
    return {input["name"]: input["value"] for input in inputs if input.get("replace_on_change")}


def _must_start_over(ctx: Context) -> bool:
    earlier = ctx.data.get("fixed_inputs", {})
    wanted = _fixed_inputs(deployment_config.source(ctx, ctx.properties), ctx.properties)
    return any(not same(value, earlier.get(name, value)) for name, value in wanted.items())


async def _run(ctx: Context, action: str, properties: Properties) -> None:
    """Run one action, or resume waiting for it if an earlier process sent it."""
    leaving = action == "DELETE"
    if leaving and _has_lost_config(ctx, properties):
        return
    config = deployment_config.source(ctx, properties)
    if not deployment_config.applies(config, properties, action):
        return
    if leaving and await _server_is_gone(ctx):
        return
    # A guest runs each config ID once. So a restart must keep the ID, and a retry must change it.
    runs = ctx.data.get("runs", 0)
    content = json.dumps([config, properties], sort_keys=True, default=str)
    config_id = str(derived_id(ctx, runs, action, content))
    if not leaving:
        ctx.data["fixed_inputs"] = _fixed_inputs(config, properties)
    await _send(ctx, action, properties, config, config_id)
    _drop_sent_configs(ctx, keep=config_id)
    try:
        silent = properties["signal_transport"] == "NO_SIGNAL"
        result = await _await_answer(ctx, config_id, leaving=leaving, silent=silent)
    except asyncio.CancelledError:
        _set_status(ctx, deployments.FAILED, deployments.CANCELLED)
        raise
    ctx.data["runs"] = runs + 1
    if result["status"] == deployments.FAILED:
        await ctx.save()
        stderr = str((result["output_values"] or {}).get("deploy_stderr") or "").strip()
        raise ResourceFailed(
            f"Deployment to server failed: {result['status_reason']}",
            hint=f"Its standard error ends: {stderr[-_STDERR_TAIL:]}" if stderr else None,
        )


async def _send(
    ctx: Context, action: str, properties: Properties, config: dict[str, Value], config_id: str
) -> None:
    earlier = ctx.documents.get(deployments.KIND, ctx.physical_id or "")
    if earlier and earlier.body["config_id"] == config_id:
        _set_status(ctx, deployments.IN_PROGRESS, "Deploy data available")
        return
    silent = properties["signal_transport"] == "NO_SIGNAL"
    ctx.data["sent"] = [*ctx.data.get("sent", ()), config_id]
    reply_to = {} if silent else await _open_reply(ctx, config_id)
    await ctx.save()
    derived = deployment_config.derive(ctx, config, properties, action, reply_to)
    derived = uploads.SignalUrlRewriter(ctx, action.lower()).value(derived)
    configs.create(ctx.documents, derived, id=config_id, owner=ctx.stack.root_id)
    fields = {
        "server_id": properties["server"],
        "config_id": config_id,
        "action": action,
        "input_values": properties["input_values"],
        "output_values": earlier.body["output_values"] if earlier else None,
        "status": deployments.COMPLETE if silent else deployments.IN_PROGRESS,
        "status_reason": "Not waiting for outputs signal" if silent else "Deploy data available",
    }
    deployments.create(ctx.documents, fields, id=ctx.physical_id)


def _drop_sent_configs(ctx: Context, keep: str | None = None) -> None:
    for id in set(ctx.data.get("sent", ())) - {keep}:
        ctx.documents.delete(configs.KIND, id)
    ctx.data["sent"] = [keep] if keep else []


async def _open_reply(ctx: Context, config_id: str) -> dict[str, str]:
    """The inputs that tell the agent where to answer. In Swift, each action has its own object."""
    open_swift = partial(GuestContainer.open, ctx, "PUT")
    if listener := await urls.choose(ctx, open_swift, prefer_swift=_prefers_swift(ctx)):
        await ctx.save()
        key = keys.issue(ctx, keys.Purpose.SIGNAL, listener, [ctx.name])
        url, verb = urls.presigned(ctx, key, "signal"), "POST"
    else:
        url, verb = GuestContainer(**ctx.data["swift"]).url(ctx, config_id, "PUT"), "PUT"
    ctx.data.update(reply_url=urls.without_secret(url), reply_in_swift=listener is None)
    return {"deploy_signal_id": url, "deploy_signal_verb": verb}


async def _await_answer(
    ctx: Context, config_id: str, *, leaving: bool, silent: bool
) -> dict[str, Value]:
    """A `silent` deployment gets no answer.

    Wait for it only while the agent could still miss it.
    """
    id, server = ctx.physical_id or "", ctx.properties["server"]
    container = GuestContainer.of(ctx) if ctx.data.get("reply_in_swift") else None
    republish = await servers.publish(ctx.cloud, ctx.documents, server)
    published = checked = now()
    # The service can deliver a deployment at any later time. A command's listener cannot.
    polled = None if urls.listener_lasts(ctx) else servers.listener_polled(ctx.documents, server)
    to_answer = f"the agent on server {server} to answer at {ctx.data.get('reply_url')}"
    to_fetch = f"the agent on server {server} to fetch the deployment from {polled}"
    if not urls.listener(ctx):
        to_fetch += " (unless a service answers there, run with --listen)"
    waits = pauses(in_swift=container is not None)
    while True:
        if container and (answer := await container.read(ctx.cloud, config_id)):
            _record(ctx, answer.body)
        deployment = deployments.get(ctx.documents, id).body
        unfetched = polled is not None and not servers.has_fetched(ctx.documents, server, config_id)
        could_be_lost = silent and (unfetched or republish)
        if deployment["status"] != deployments.IN_PROGRESS and not could_be_lost:
            return deployment
        if unfetched or not silent:
            ctx.waiting(to_fetch if unfetched else to_answer)
        await asyncio.sleep(next(waits))
        if republish and now() > published + _REPUBLISH_SECONDS:
            await servers.publish(ctx.cloud, ctx.documents, server)
            republish = False
        if leaving and now() > checked + _SERVER_CHECK_SECONDS:
            checked = now()
            if await _server_is_gone(ctx):
                return deployment


def _record(ctx: Context, content: bytes) -> None:
    try:
        deployments.record(ctx.documents, ctx.physical_id or "", signals.parse(content))
    except Refused as refusal:
        _set_status(ctx, deployments.FAILED, refusal.message)


def _set_status(ctx: Context, status: str, reason: str) -> None:
    """Does not overwrite an answer that has arrived in the meantime."""
    fields = {"status": status, "status_reason": reason}
    ctx.documents.change(
        deployments.KIND,
        ctx.physical_id or "",
        lambda body: body | fields if deployments.is_open(body) else body,
    )


async def _server_is_gone(ctx: Context) -> bool:
    id = ctx.properties["server"]
    if servers.is_outside_nova(ctx.documents, id):
        return False
    try:
        found = await ctx.cloud.get(nova.SERVERS, id) if ctx.cloud.endpoint(nova.COMPUTE) else None
    except Invalid:
        return True  # No server can have that ID, as when a parameter was left empty.
    return found is None or found["status"] in nova.DELETED
