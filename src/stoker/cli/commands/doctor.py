"""`stoker doctor`."""

import click

from stoker.cli import options
from stoker.cli.context import with_stacks
from stoker.cli.listener import with_listener
from stoker.cli.terminal import out
from stoker.cli.views.doctor import diagnosis_json, diagnosis_lines
from stoker.stacks import Stacks


# A service that is down should be reported soon, and not waited for.
@click.command(context_settings={"default_map": {"ready_timeout": "5s"}})
@click.option("--probe", is_flag=True, help="Also create, signal and delete a small stack.")
@options.as_json
@with_stacks
@with_listener
async def command(stacks: Stacks, probe: bool, as_json: bool) -> int:
    """Check whether Stoker will work with this cloud and this state.

    It reports the sign-in, the services, Neutron's missing extensions, how guests would reach
    Stoker, and the state's database and key. It only reads, unless --probe is given. It exits with
    1 if it finds an error. The output holds no secret.
    """
    diagnosis = await stacks.diagnose(probe=probe)
    if as_json:
        out.json(diagnosis_json(diagnosis))
    else:
        out.lines(diagnosis_lines(diagnosis))
    return 0 if diagnosis.ok else 1
