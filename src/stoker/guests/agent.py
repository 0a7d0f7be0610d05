"""The steps that a server type takes to set up user data and the os-collect-config agent.

    create:  text = await agent.user_data(ctx); create the server; await agent.connect(ctx)
    update:  await agent.connect(ctx), if the metadata or the transport changed
    delete:  await agent.disconnect(ctx)

These read the properties of OS::Nova::Server: `user_data`, `user_data_format`,
`software_config_transport` and `deployment_swift_data`. Each step can be repeated, and costs
nothing for a server that has no agent.
"""

from collections.abc import Iterator
from functools import partial

from stoker.guests import configs, keys, servers, urls
from stoker.guests import user_data as formats
from stoker.guests.identifiers import derived_id
from stoker.guests.swift import GuestContainer
from stoker.guests.uploads import SignalUrlRewriter
from stoker.model.diagnostics import PropertyIssue
from stoker.model.resource import Context
from stoker.model.values import Properties, Unknown, Value

_SETTINGS = "os-collect-config"


def check_cfn_user_data(properties: Properties, property: str) -> Iterator[PropertyIssue]:
    """Warn of user data that is not a program, because the HEAT_CFNTOOLS format ignores it."""
    text, remedy = properties[property], "set user_data_format to RAW"
    if "user_data_format" not in properties:
        remedy = "use an OS::Nova::Server whose user_data_format is RAW"
    if isinstance(text, Unknown) and text.is_reference:
        message = "the HEAT_CFNTOOLS format gives the server a config's ID, and not its text"
        yield PropertyIssue(message, property, remedy, "warning")
    text = text.start if isinstance(text, Unknown) else text
    if not isinstance(text, str) or not text.strip() or "#!".startswith(text[:2]):
        return
    if text.lstrip().startswith("#cloud-config"):
        message = "cloud-init does not read a #cloud-config document in the HEAT_CFNTOOLS format"
        yield PropertyIssue(message, property, remedy, "warning")
    else:
        message = "the user data does not start with #!, so the HEAT_CFNTOOLS format runs nothing"
        yield PropertyIssue(
            message, property, f"make #! its first characters, or {remedy}", "warning"
        )


async def preflight(ctx: Context) -> list[PropertyIssue]:
    if not _has_agent(ctx):
        return []
    # Only a warning, as many servers use this format just for cloud-init. A deployment gets an
    # error.
    issues = await urls.plan_issues(ctx, prefer_swift=_prefers_swift(ctx), if_no_way="warning")
    if ctx.properties["software_config_transport"] == "ZAQAR_MESSAGE":
        message = "Zaqar is not used: the agent is told to poll a URL instead"
        issues.append(PropertyIssue(message, "software_config_transport", severity="warning"))
    return issues


async def user_data(ctx: Context) -> str:
    """The text for Nova, before base64. It is empty if there is nothing to send."""
    text = ctx.properties.get("user_data") or ""
    if ctx.properties.get("user_data_format") == "RAW":
        return SignalUrlRewriter(ctx, "boot").text(configs.text(ctx.documents, text))
    if not _has_agent(ctx):
        return cfn_user_data(ctx, text)
    text = SignalUrlRewriter(ctx, "boot").text(configs.text(ctx.documents, text))
    await _configure_transport(ctx)
    return formats.software_config(text, {**_metadata(ctx), "deployments": []})


def cfn_user_data(ctx: Context, text: str) -> str:
    """The HEAT_CFNTOOLS format, which is all that AWS::EC2::Instance needs."""
    rewriter = SignalUrlRewriter(ctx, "boot")
    return formats.cfn_tools(rewriter.text(text), rewriter.value(ctx.metadata), urls.listener(ctx))


async def connect(ctx: Context) -> None:
    """Publish the metadata that the agent polls. The server must already have its physical ID."""
    if not _has_agent(ctx) or ctx.physical_id is None:
        return
    await _configure_transport(ctx)
    agent = ctx.data["agent"]
    if agent["listener"]:
        keys.issue(ctx, keys.Purpose.READ, agent["listener"], [ctx.name])
    if (container := GuestContainer.of(ctx)) and not await container.exists(ctx.cloud):
        await container.create(ctx.cloud)
    record = {
        "metadata": _metadata(ctx),
        "reachable": agent["collector"] is not None,
        "swift": ctx.data.get("swift"),
        "object": agent["object"],
        "in_nova": _in_nova(ctx),
        "temporary_listener": agent.get("temporary_listener", False),
    }
    ctx.documents.put(servers.KIND, ctx.physical_id, record, ctx.stack.root_id)
    await servers.publish(ctx.cloud, ctx.documents, ctx.physical_id)


async def disconnect(ctx: Context) -> None:
    if "agent" not in ctx.data:
        return
    ctx.documents.delete(servers.KIND, ctx.physical_id or "")
    keys.revoke(ctx)
    if container := GuestContainer.of(ctx):
        await _release_container(ctx, container)


def collect_config(ctx: Context) -> dict[str, Value]:
    """The attribute `os_collect_config`."""
    given = ctx.metadata.get(_SETTINGS)
    settings = dict(given) if isinstance(given, dict) else {}
    agent = ctx.data.get("agent")
    if agent is None:
        return settings
    # The agent merges new settings over its old ones, so nulls turn a collector off.
    # The collector's URL stays, because the agent exits if the URL is empty.
    for name, block in agent["blocks"].items():
        turned_off = dict.fromkeys(block) | {"metadata_url": block["metadata_url"]}
        settings[name] = block if name == agent["collector"] else turned_off
    collectors = ["ec2" if _in_nova(ctx) else None, agent["collector"], "local"]
    return {**settings, "collectors": [name for name in collectors if name]}


async def _configure_transport(ctx: Context) -> None:
    """Choose how the agent polls. The previous transport stays open, to tell the agent of the
    change.
    """
    agent = ctx.data.setdefault(
        "agent", {"wish": None, "collector": None, "blocks": {}, "listener": None, "object": None}
    )
    swift_data = ctx.properties["deployment_swift_data"] or {}
    requested = [
        ctx.properties["software_config_transport"],
        swift_data.get("container"),
        swift_data.get("object"),
    ]
    if agent["wish"] == requested:
        return
    try:
        open_swift = partial(_open_container, ctx, swift_data)
        listener = await urls.choose(ctx, open_swift, prefer_swift=_prefers_swift(ctx))
    except urls.NoTransport:
        return  # The server may need only cloud-init. A deployment to it is refused.
    if listener:
        agent.update(listener=listener, temporary_listener=ctx.guest_urls.temporary)
        await ctx.save()
        collector, block = "cfn", _cfn_block(ctx, listener)
    else:
        url = GuestContainer(**ctx.data["swift"]).url(ctx, agent["object"], "GET")
        collector, block = "request", {"metadata_url": url}
    agent["blocks"][collector] = block
    agent.update({"wish": requested, "collector": collector})
    await ctx.save()


def _cfn_block(ctx: Context, listener: str) -> dict[str, Value]:
    key = keys.issue(ctx, keys.Purpose.READ, listener, [ctx.name])
    return {
        "metadata_url": f"{listener}/v1/",
        "access_key_id": key.id,
        "secret_access_key": key.secret,
        "stack_name": ctx.stack.name,
        "path": f"{ctx.name}.Metadata",
    }


async def _open_container(ctx: Context, swift_data: dict[str, Value]) -> None:
    agent, earlier = ctx.data["agent"], GuestContainer.of(ctx)
    name = swift_data.get("object") or agent["object"] or str(derived_id(ctx, "object"))
    shared = swift_data.get("container") or (earlier.name if earlier and earlier.shared else None)
    if earlier and (name != agent["object"] or shared not in (None, earlier.name)):
        await _release_container(ctx, earlier)
    agent["object"] = name
    await (GuestContainer.share(ctx, shared) if shared else GuestContainer.open(ctx, "GET"))


async def _release_container(ctx: Context, container: GuestContainer) -> None:
    if container.shared:
        await container.leave(ctx, ctx.data["agent"]["object"])
    else:
        await container.remove(ctx.cloud)


def _metadata(ctx: Context) -> dict[str, Value]:
    return {
        **SignalUrlRewriter(ctx, "metadata").value(ctx.metadata),
        _SETTINGS: collect_config(ctx),
    }


def _in_nova(ctx: Context) -> bool:
    """False for a server that was deployed outside Nova, whose type has no user data."""
    return "user_data_format" in ctx.properties


def _has_agent(ctx: Context) -> bool:
    return bool(ctx.properties.get("user_data_format", "SOFTWARE_CONFIG") == "SOFTWARE_CONFIG")


def _prefers_swift(ctx: Context) -> bool:
    return bool(ctx.properties["software_config_transport"] == "POLL_TEMP_URL")
