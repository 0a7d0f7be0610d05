"""The arguments and options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from stoker.cli import completion
from stoker.cli.parameter_files import with_parameter_files

F = TypeVar("F", bound=Callable[..., Any])

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?)([smhd])"


def duration(unit: str) -> Callable[[str], float]:
    """An option type: seconds, from text such as `90s`, `1h30m`, or a bare number of `unit`."""

    def duration(given: str) -> float:
        text = given.strip().lower()
        text += unit if re.fullmatch(r"[\d.]+", text) else ""
        if not re.fullmatch(f"(?:{_AMOUNT})+", text):
            raise click.BadParameter(f"{given!r} is not a duration such as 90s, 20m, 1h30m or 7d.")
        return sum(float(number) * _UNITS[suffix] for number, suffix in re.findall(_AMOUNT, text))

    return duration


def address(given: str) -> tuple[str, int]:
    """An option type: `HOST:PORT`."""
    host, _, port = given.rpartition(":")
    if not (host and re.fullmatch("[0-9]{1,5}", port) and int(port) < 2**16):
        raise click.BadParameter(f"{given!r} is not HOST:PORT.")
    return host.strip("[]"), int(port)


def web_url(given: str) -> str:
    """An option type: an http or https URL with no query."""
    if not re.fullmatch(r"https?://[^\s/?#'\"]+(/[^\s?#'\"]*)?", given):
        raise click.BadParameter(f"{given!r} is not a URL such as https://stoker.example.com:8004.")
    return given.rstrip("/")


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _as_mapping(
    _: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    parts = [text.partition("=") for text in given]
    if not all(name and equals for name, equals, _value in parts):
        # The text is not repeated, as it may be a password.
        raise click.BadParameter(f"write each one as {option.metavar}.")
    return {name: value for name, _equals, value in parts}


def resource(name: str = "resource", *, required: bool = True) -> Callable[[F], F]:
    return click.argument(name, required=required, shell_complete=completion.resource_paths)


def resources(flag: str, help: str) -> Callable[[F], F]:
    return click.option(
        flag, metavar="RESOURCE", multiple=True, shell_complete=completion.resource_paths, help=help
    )


# Click does not check these paths: a URL is allowed, and a missing file exits with 1, not 2.
LOCATION = click.Path(readable=False)
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)

name = click.argument("name", shell_complete=completion.stack_names)
optional_name = click.argument("name", required=False, shell_complete=completion.stack_names)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
plan_format = click.option(
    "--format",
    type=click.Choice(["text", "json", "markdown"]),
    help="How to print the plan. Markdown suits a pull request.  [default: text]",
)
yes = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
dry_run = click.option(
    "--dry-run", is_flag=True, help="Show what would happen, and change nothing."
)
remove_blockers = click.option(
    "--remove-blocker",
    "remove_blockers",
    metavar="ID",
    multiple=True,
    help="Also remove this blocker, although it belongs to someone else.",
)
strict = click.option("--strict", is_flag=True, help="Treat warnings as errors.")
exit_code = click.option("--exit-code", is_flag=True, help="Exit with 3 if there are changes.")
timeout = click.option(
    "--timeout",
    type=duration("s"),
    help="Give up after this long: seconds, or 20m, 2h. 0 is no limit.  [default: 1h]",
)
# `with_stacks` takes this option's value.
lock_timeout = click.option(
    "--lock-timeout",
    type=duration("s"),
    default="0s",
    show_default=True,
    help="How long to wait for another run of the stack to end.",
)
guest_url = click.option(
    "--guest-url", type=web_url, metavar="URL", help="The address at which servers reach Stoker."
)
allow_data_loss = together(
    click.option(
        "--allow-data-loss", is_flag=True, help="With --yes, accept a plan that loses data."
    ),
    click.option(
        "--allow-data-loss-of",
        metavar="GLOB",
        multiple=True,
        help="Accept data loss only for matching resources, such as 'web/*'.",
    ),
)
template = click.option(
    "-t", "--template", type=LOCATION, metavar="FILE", help="The template: a path or a URL."
)
inputs = together(
    click.option(
        "-e",
        "--environment",
        "environments",
        type=LOCATION,
        metavar="FILE",
        multiple=True,
        help="An environment file. Later files override earlier ones.",
    ),
    click.option(
        "-P",
        "--parameter",
        "parameters",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_as_mapping,
        help="A parameter's value. It overrides environment files.",
    ),
    click.option(
        "--parameter-file",
        "parameter_files",
        metavar="NAME=FILE",
        multiple=True,
        callback=_as_mapping,
        help="A file whose content is a parameter's value.",
    ),
    with_parameter_files,
)
