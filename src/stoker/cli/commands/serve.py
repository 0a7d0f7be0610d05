"""`stoker serve`."""

import asyncio
import ipaddress
import shlex
import ssl
from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from stoker.cli import daemons, options, service_options
from stoker.service.settings import ServiceSettings

if TYPE_CHECKING:
    from stoker.sandbox import Sandbox
    from stoker.workers.settings import TemporalSettings

_DEFAULTS = ServiceSettings()
_ACCOUNTS = {"sandbox": "lab", "sandbox-alt": "lab-alt", "sandbox-admin": "lab-admin"}


def _limit(name: str, help: str) -> Callable[[options.F], options.F]:
    default = getattr(_DEFAULTS, name.replace("-", "_"))
    kind = click.IntRange(min=1)
    return click.option(
        f"--{name}", type=kind, metavar="N", default=default, show_default=True, help=help
    )


def _as_set(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    """A value may be a list with commas, as in heat.conf."""
    return frozenset(filter(None, (name.strip() for text in texts for name in text.split(","))))


@click.command()
@click.option(
    "--listen",
    "addresses",
    type=options.address,
    metavar="HOST:PORT",
    multiple=True,
    default=["127.0.0.1:8004"],
    show_default=True,
    help="May be repeated. Each address serves both APIs.",
)
@options.guest_url
@click.option("--tls-cert", type=click.Path(), help="Serve HTTPS with this PEM certificate chain.")
@click.option("--tls-key", type=click.Path(), help="The certificate's key, if in a separate file.")
@click.option(
    "--allow-fetch",
    "allowed_networks",
    type=ipaddress.ip_network,
    metavar="CIDR",
    multiple=True,
    help="Let templates be fetched from these addresses, although they are not public.",
)
@click.option(
    "--hidden-tag",
    "hidden_tags",
    metavar="TAG",
    multiple=True,
    callback=_as_set,
    default=sorted(_DEFAULTS.hidden_tags),
    show_default=True,
    help="Stacks with this tag are listed only on request.",
)
@click.option(
    "--member-role",
    "member_roles",
    metavar="ROLE",
    multiple=True,
    callback=_as_set,
    help="Let this role change stacks, as `member` does. May be repeated.",
)
@click.option(
    "--reader-role",
    "reader_roles",
    metavar="ROLE",
    multiple=True,
    callback=_as_set,
    help="Let this role read stacks, as `reader` does. May be repeated.",
)
@click.option(
    "--admin-role",
    "admin_roles",
    metavar="ROLE",
    multiple=True,
    callback=_as_set,
    help="Let this role reach every project's stacks, as `admin` does. May be repeated.",
)
@click.option(
    "--delegated-role",
    "delegated_roles",
    metavar="ROLE",
    multiple=True,
    callback=_as_set,
    help="Put only these of a user's roles in a trust.  [default: all of them]",
)
@service_options.shared_settings
@_limit("max-body-bytes", "The largest request body.")
@_limit("max-stacks", "The most stacks in one project.")
@_limit("max-operations", "The most operations running at once in one project.")
@_limit("max-software-configs", "The most configs outside stacks in one project.")
@_limit("max-software-deployments", "The most deployments in one project. Stacks may exceed it.")
@click.option("--sandbox", is_flag=True, help="Use the built-in cloud, and serve that too.")
@daemons.service_account
@click.option(
    "--temporal",
    "temporal_address",
    type=options.address,
    metavar="HOST:PORT",
    help="Hand operations to `stoker worker` processes, through this Temporal.",
)
@daemons.temporal_details
def command(
    addresses: tuple[tuple[str, int], ...],
    tls_cert: str | None,
    tls_key: str | None,
    sandbox: bool,
    os_cloud: str | None,
    os_region_name: str | None,
    temporal_address: tuple[str, int] | None,
    **given: Any,
) -> None:
    """Serve Heat's API, for the `openstack` client and any other Heat client.

    It keeps its stacks in STOKER_STATE, as the other commands do, and logs JSON lines to stderr.
    SIGTERM or Ctrl-C stops it, and the next start continues the unfinished operations.
    """
    from stoker.api import listening, logs

    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert.")
    if sandbox and temporal_address:
        raise click.UsageError("Workers cannot share --sandbox. Use `stoker sandbox serve`.")
    temporal = daemons.take_temporal(temporal_address, given)
    tls = listening.tls_context(tls_cert, tls_key) if tls_cert else None
    settings = replace(_DEFAULTS, **given)
    logs.to_stderr()
    daemons.tune_process()
    account = {"cloud": os_cloud, "region": os_region_name}
    asyncio.run(_serve(addresses, tls, sandbox, temporal, settings=settings, **account))


async def _serve(
    addresses: tuple[tuple[str, int], ...],
    tls: ssl.SSLContext | None,
    in_sandbox: bool,
    temporal: "TemporalSettings | None",
    **given: Any,
) -> None:
    from stoker.api import server
    from stoker.service.app import ServiceApp

    server_options: dict[str, Any] = {"tls": tls}
    if temporal:
        from stoker.workers.dispatcher import TemporalDispatcher

        server_options["dispatcher"] = partial(TemporalDispatcher, temporal)
    stop = daemons.stop_on_signals()
    async with AsyncExitStack() as exit_stack:
        sandbox = await _serve_sandbox(exit_stack) if in_sandbox else None
        app = exit_stack.enter_context(closing(ServiceApp(sandbox=sandbox, **given)))
        urls = await exit_stack.enter_async_context(
            server.serving(app, addresses, **server_options)
        )
        if sandbox:
            server.advertise(sandbox, urls[0])
            _print_sandbox_usage(sandbox)
        await stop.wait()


async def _serve_sandbox(exit_stack: AsyncExitStack) -> "Sandbox":
    """The sandbox's password is public, so it listens only on loopback."""
    from stoker.sandbox import Sandbox, server
    from stoker.stacks import Stacks

    async with Stacks() as stacks:
        sandbox = exit_stack.enter_context(closing(Sandbox(stacks.state.sandbox_file)))
    sandbox.logs_requests = False
    await exit_stack.enter_async_context(server.serve(sandbox))
    return sandbox


def _print_sandbox_usage(sandbox: "Sandbox") -> None:
    import yaml
    from platformdirs import user_data_path

    from stoker.cli.files import write_privately

    path = user_data_path("stoker", ensure_exists=True) / "sandbox-clouds.yaml"
    clouds = {name: sandbox.credentials(account) for name, account in _ACCOUNTS.items()}
    write_privately(path, yaml.safe_dump({"clouds": clouds}, sort_keys=False))
    click.echo("# In another shell, run this line, and then try `openstack stack list`.")
    click.echo(f"export OS_CLIENT_CONFIG_FILE={shlex.quote(str(path))} OS_CLOUD=sandbox")
