"""The options and the process setup that `serve` and `worker` share."""

import asyncio
import gc
import resource
import signal
from contextlib import suppress
from typing import Any

import click

from stoker.cli import options
from stoker.workers.settings import TemporalSettings, require_library

service_account = options.together(
    click.option("--os-cloud", metavar="NAME", help="The service account.  [env: OS_CLOUD]"),
    click.option("--os-region-name", metavar="NAME", help="The region.  [env: OS_REGION_NAME]"),
)
temporal_details = options.together(
    click.option("--temporal-namespace", metavar="NAME", help="[default: default]"),
    click.option(
        "--temporal-queue", metavar="NAME", help="The task queue.  [default: stoker-REGION]"
    ),
    click.option("--temporal-tls", is_flag=True, help="Use TLS, with the system's CAs."),
    click.option("--temporal-ca", type=options.FILE, help="Use TLS, with this PEM CA file."),
    click.option(
        "--temporal-cert", type=options.FILE, help="Use TLS, with this PEM client certificate."
    ),
    click.option(
        "--temporal-key", type=options.FILE, help="The client key, if in a separate file."
    ),
    click.option(
        "--temporal-api-key-file", type=options.FILE, help="Use TLS, with the API key in this file."
    ),
)


def take_temporal(
    address: tuple[str, int] | None, given: dict[str, Any]
) -> TemporalSettings | None:
    """Build the settings, and remove the `temporal_details` options from `given`."""
    names = [name for name in given if name.startswith("temporal_")]
    details = {
        name.removeprefix("temporal_"): value for name in names if (value := given.pop(name))
    }
    if address is None:
        if details:
            option = next(iter(details)).replace("_", "-")
            raise click.UsageError(f"--temporal-{option} needs --temporal.")
        return None
    if "key" in details and "cert" not in details:
        raise click.UsageError("--temporal-key needs --temporal-cert.")
    require_library()
    host, port = address
    return TemporalSettings(
        address=f"[{host}]:{port}" if ":" in host else f"{host}:{port}", **details
    )


def stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def tune_process() -> None:
    """Raise the open file limit and collect garbage more often, for many operations."""
    gc.set_threshold(50_000, 5, 5)
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
