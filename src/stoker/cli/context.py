"""Gives a command its `Stacks`, and the options that choose the cloud."""

from collections.abc import Awaitable, Callable
from functools import partial, wraps
from inspect import iscoroutinefunction
from typing import Any, TypeVar

import click

from stoker.cli import options
from stoker.cli.project import stacks_for
from stoker.cli.terminal import err
from stoker.model.prompting import pause_display
from stoker.stacks import Stacks

T = TypeVar("T")
Command = Callable[..., Any]

_STACKS = "stoker.stacks"

_cloud_options = options.together(
    click.option("--sandbox", is_flag=True, help="Use the built-in cloud instead of a real one."),
    click.option("--os-cloud", metavar="NAME", help="A cloud in clouds.yaml.  [env: OS_CLOUD]"),
    click.option("--os-region-name", metavar="NAME", help="The region.  [env: OS_REGION_NAME]"),
)
_ready_timeout_option = click.option(
    "--ready-timeout",
    type=options.duration("s"),
    default="120s",
    show_default=True,
    help="How long to wait for a service that is not ready.",
)


def with_stacks(command: Command) -> Command:
    """Passes `stacks` first. Only an async command may use the cloud, or loads asyncio."""

    @wraps(command)
    def opened(
        sandbox: bool,
        os_cloud: str | None,
        os_region_name: str | None,
        ready_timeout: float = 0,
        lock_timeout: float = 0,
        **arguments: Any,
    ) -> None:
        stacks = Stacks(
            cloud=os_cloud, sandbox=sandbox, region=os_region_name, ready_timeout=ready_timeout
        )
        stacks.set_lock_timeout(lock_timeout, _say_waiting)
        own = stacks_for(stacks, arguments.get("name"), uses_cloud=iscoroutinefunction(command))
        click.get_current_context().meta[_STACKS] = stacks
        if iscoroutinefunction(command):
            status = run_async(partial(command, own, **arguments))
        else:
            status = command(own, **arguments)
        click.get_current_context().exit(status or 0)

    return _cloud_options(_ready_timeout_option(opened) if iscoroutinefunction(command) else opened)


def _say_waiting(message: str) -> None:
    with pause_display.get()():
        err.line(message)


def run_async(work: Callable[[], Awaitable[T]]) -> T:
    """Run the rest of a command on an event loop, and then close its connections."""
    import asyncio

    async def closing() -> T:
        async with click.get_current_context().meta[_STACKS]:
            return await work()

    return asyncio.run(closing())


def command_line(*words: str) -> str:
    """A command to suggest to the user, with the current command's cloud options."""
    from shlex import join

    given = click.get_current_context().params
    cloud_options = ["--sandbox"] if given.get("sandbox") else []
    for option in ("os-cloud", "os-region-name"):
        if value := given.get(option.replace("-", "_")):
            cloud_options += [f"--{option}", value]
    return join(["stoker", *words, *cloud_options])
