"""The project file, `stoker.yaml`: finds it, parses it and describes it.

Nothing here reads the state or a cloud. Importing this is cheap: the parser loads only if there is
a file to parse.
"""

from stoker.project.definition import (
    FromBarbican,
    FromEnv,
    FromFile,
    FromOutput,
    Project,
    ProjectStack,
    ValueSource,
)
from stoker.project.lookup import FILE_NAME, find_project, load_project, require_project_file

__all__ = [
    "FILE_NAME",
    "FromBarbican",
    "FromEnv",
    "FromFile",
    "FromOutput",
    "Project",
    "ProjectStack",
    "ValueSource",
    "find_project",
    "load_project",
    "require_project_file",
]
