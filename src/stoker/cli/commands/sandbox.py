"""`stoker sandbox`."""

import asyncio
import os
import signal
from contextlib import AsyncExitStack, closing
from pathlib import Path

import click
import yaml

from stoker.cli import daemons, options
from stoker.cli.files import write_privately
from stoker.cli.prompts import confirm
from stoker.cli.terminal import err, out
from stoker.cli.views.text import count, name_list
from stoker.sandbox import Sandbox
from stoker.stacks import Stacks, StokerError

_ACCOUNTS = {"sandbox": "lab", "sandbox-alt": "lab-alt", "sandbox-admin": "lab-admin"}


@click.group()
def command() -> None:
    """Manage the built-in cloud that --sandbox uses."""


@command.command()
@click.option(
    "--listen",
    type=options.address,
    metavar="HOST:PORT",
    default="127.0.0.1:8800",
    show_default=True,
    help="Port 0 chooses a free port.",
)
@click.option("--public-url", metavar="URL", help="The URL in the catalog, if not --listen.")
@click.option("--clouds-yaml", type=options.FILE, help="Write the credentials here, not to stdout.")
@click.option("--throwaway", is_flag=True, help="Start empty, and keep nothing.")
@click.option("--realistic", is_flag=True, help="Be as slow as a real cloud.")
def serve(
    listen: tuple[str, int],
    public_url: str | None,
    clouds_yaml: Path | None,
    throwaway: bool,
    realistic: bool,
) -> None:
    """Serve the sandbox on a port, for any OpenStack client.

    It prints a clouds.yaml with the clouds sandbox, sandbox-alt and sandbox-admin. Their password
    is public, so do not expose the port to others.
    """
    daemons.tune_process()
    file = None if throwaway else Stacks().state.sandbox_file
    with closing(Sandbox(file, delays="realistic" if realistic else "quick")) as sandbox:
        asyncio.run(_serve(sandbox, listen, public_url, clouds_yaml))


async def _serve(
    sandbox: Sandbox, listen: tuple[str, int], public_url: str | None, clouds_yaml: Path | None
) -> None:
    from stoker.sandbox import server

    sandbox.logs_requests = False
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with AsyncExitStack() as serving:
        try:
            url = await serving.enter_async_context(
                server.serve(sandbox, *listen, public_url=public_url)
            )
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise StokerError(
                f"Cannot listen on {listen[0]}:{listen[1]}: {cause}",
                hint="Choose another address with --listen.",
            ) from None
        clouds = {name: sandbox.credentials(account) for name, account in _ACCOUNTS.items()}
        text = yaml.safe_dump({"clouds": clouds}, sort_keys=False)
        if clouds_yaml:
            write_privately(clouds_yaml, text)
        else:
            out.write(text)
        err.line("The sandbox is at ", (url, "strong"), ". Ctrl-C stops it.")
        await stop.wait()


@command.command()
@options.yes
def reset(yes: bool) -> None:
    """Empty the sandbox, and forget its stacks. Stop `sandbox serve` first."""
    stacks = Stacks(sandbox=True)
    names = [stack.stack_name for stack in stacks.list()]
    if not yes:
        forgotten = f" and forget {name_list(names)}" if names else ""
        confirm(
            "Empty every project and region of the cloud ", ("sandbox", "strong"), forgotten, "?"
        )
    stacks.state.reset_sandbox()
    err.line(f"Emptied the sandbox, and forgot {count(len(names), 'stack')}.")
