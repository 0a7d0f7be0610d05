"""`stoker worker`."""

import asyncio
from contextlib import closing
from typing import Any

import click

from stoker.cli import daemons, options, service_options


@click.command()
@click.option(
    "--temporal",
    "address",
    type=options.address,
    metavar="HOST:PORT",
    required=True,
    help="Temporal's frontend.",
)
@daemons.temporal_details
@options.guest_url
@click.option(
    "--concurrency",
    type=click.IntRange(min=1),
    metavar="N",
    default=200,
    show_default=True,
    help="The most stacks to run at once.",
)
@service_options.shared_settings
@daemons.service_account
def command(
    address: tuple[str, int],
    guest_url: str | None,
    concurrency: int,
    os_cloud: str | None,
    os_region_name: str | None,
    **given: Any,
) -> None:
    """Run the operations that `stoker serve --temporal` accepts.

    It needs the same STOKER_STATE, key file and service account as the service, and logs JSON lines
    to stderr. SIGTERM or Ctrl-C hands its stacks to the other workers.
    """
    temporal = daemons.take_temporal(address, given)

    from stoker.api import logs
    from stoker.service.app import ServiceApp
    from stoker.service.settings import ServiceSettings
    from stoker.workers.worker import work

    async def run(app: ServiceApp) -> None:
        assert temporal
        await work(app, temporal, concurrency, daemons.stop_on_signals())

    logs.to_stderr()
    daemons.tune_process()
    shared = {name: given[name] for name in service_options.SHARED_SETTINGS}
    settings = ServiceSettings(guest_url=guest_url, **shared)
    with closing(ServiceApp(cloud=os_cloud, region=os_region_name, settings=settings)) as app:
        asyncio.run(run(app))
