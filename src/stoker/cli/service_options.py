"""The operator's policy for the service, as options of `serve` and `worker`, or in a file."""

import os
from pathlib import Path
from typing import Any

import click

from stoker.cli import options
from stoker.model.errors import TemplateError

_FILE = click.Path(exists=True, dir_okay=False)


def _read_config(context: click.Context, option: click.Parameter, path: str | None) -> None:
    """One file serves both commands, so each ignores the options that only the other has."""
    if path is None:
        return
    from stoker.project.option_files import read_options

    root = context.find_root().command
    assert isinstance(root, click.Group)
    commands = (root.get_command(context, name) for name in ("serve", "worker"))
    known = {
        flag: option for each in commands if each for flag, option in _options_of(each).items()
    }
    repeatable = {flag: option.multiple for flag, option in known.items()}
    paths = [flag for flag, option in known.items() if isinstance(option.type, click.Path)]
    try:
        given = read_options(path, repeatable, paths)
    except TemplateError:
        if os.path.isfile(path) and b"[DEFAULT]" in Path(path).read_bytes().split():
            message = f"{path} has the format of heat.conf. Write this command's options as YAML."
            raise click.BadParameter(message) from None
        raise
    context.default_map = {
        option.name or flag: given[flag] if option.multiple else given[flag][0]
        for flag, option in _options_of(context.command).items()
        if flag in given
    }


def _options_of(command: click.Command) -> dict[str, click.Parameter]:
    by_flag = {option.opts[-1].removeprefix("--"): option for option in command.params}
    return {flag: option for flag, option in by_flag.items() if flag != "config"}


def _read_rules(context: click.Context, option: click.Parameter, path: str | None) -> Any:
    from stoker.project import load_project

    if path is None:
        return ()
    if not (rules := tuple(load_project(path).rules)):
        raise click.BadParameter(f"{path} has no `rules:`.")
    return rules


def _read_environment(context: click.Context, option: click.Parameter, folder: str | None) -> Any:
    from stoker.service.global_environment import read_global_environment

    return read_global_environment(folder) if folder else None


def _read_restrictions(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, frozenset[str]]:
    from fnmatch import fnmatchcase

    from stoker.service.global_environment import type_names

    restrictions = {}
    for text in texts:
        pattern, equals, roles = map(str.strip, text.partition("="))
        if not (pattern and equals) or pattern in restrictions:
            raise click.BadParameter(f"Write {text!r} as TYPE=ROLE,ROLE, once for each type.")
        names = type_names(context.params.get("global_environment"))
        # A misspelt name would restrict nothing.
        if not any(fnmatchcase(name, pattern) for name in names):
            raise click.BadParameter(f"No type matches {pattern}. `stoker types` lists them.")
        restrictions[pattern] = frozenset(filter(None, map(str.strip, roles.lower().split(","))))
    return restrictions


SHARED_SETTINGS = ("rules", "global_environment", "restricted_types")

shared_settings = options.together(
    click.option(
        "--config",
        type=_FILE,
        is_eager=True,
        expose_value=False,
        callback=_read_config,
        help="A YAML file of these options. Give the same file to every serve and worker.",
    ),
    click.option(
        "--rules",
        type=_FILE,
        callback=_read_rules,
        help="Refuse any plan that breaks a rule in this file.",
    ),
    click.option(
        "--environment-dir",
        "global_environment",
        type=click.Path(exists=True, file_okay=False),
        is_eager=True,
        callback=_read_environment,
        help="A folder of environments whose types every stack may use, like Heat's environment.d.",
    ),
    click.option(
        "--restrict-type",
        "restricted_types",
        metavar="TYPE=ROLE,...",
        multiple=True,
        callback=_read_restrictions,
        help="Only these roles may use the type, which may end in *. May be repeated.",
    ),
)
