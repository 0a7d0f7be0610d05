"""Finds the project file in the current folder, or in the nearest folder above it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from stoker.model.errors import NotFound

if TYPE_CHECKING:
    from stoker.project.definition import Project

FILE_NAME = "stoker.yaml"


def find_project(start: str = ".") -> "Project | None":
    """Returns None if there is no project file. Raises `TemplateError` if the file has errors."""
    path = _find_project_file(start)
    return load_project(path) if path else None


def _find_project_file(start: str = ".") -> str | None:
    try:
        here = Path(os.path.abspath(start))
    except FileNotFoundError:
        return None
    for folder in (here, *here.parents):
        if os.path.lexists(path := folder / FILE_NAME) and not os.path.isdir(path):
            from stoker.project.parser import is_other_file

            if not is_other_file(location := os.path.relpath(path), is_above=folder != here):
                return location
    return None


def require_project_file() -> str:
    if path := _find_project_file():
        return path
    raise NotFound(
        f"There is no {FILE_NAME} in this folder or above it.",
        hint="Change to the project's folder, or write the file there.",
    )


def load_project(path: str | Path) -> "Project":
    """Raises `TemplateError` with every error in the file."""
    from stoker.project.parser import parse_project

    return parse_project(str(path))
