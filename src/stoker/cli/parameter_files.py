"""`--parameter-file NAME=FILE`: gives a parameter the content of a file."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def with_parameter_files(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the files' contents to `parameters`. Put it above `with_stacks`."""

    @wraps(command)
    def merged(parameter_files: dict[str, str], parameters: dict[str, str], **given: Any) -> Any:
        if twice := sorted(parameter_files.keys() & parameters.keys()):
            raise click.UsageError(f"{twice[0]} is given with both -P and --parameter-file.")
        template = given.get("template") or next(iter(given.get("files", ())), "")
        contents = {name: _read(name, file, template) for name, file in parameter_files.items()}
        return command(parameters={**parameters, **contents}, **given)

    return merged


def _read(name: str, file: str, template: str) -> str:
    """The `openstack` client looks beside the template, but a shell completes from here."""
    from stoker.operations.sources import read_parameter_file

    file = os.path.expanduser(file)
    beside = os.path.join(os.path.dirname(template), file)
    if not os.path.exists(beside):
        return read_parameter_file(name, file)
    if os.path.exists(file) and not os.path.samefile(file, beside):
        raise click.UsageError(f"Both {file} and {beside} exist. Give the file's absolute path.")
    return read_parameter_file(name, beside)
