"""The project file, `stoker.yaml`: finds it, parses it and describes it.

Nothing here reads the state or a cloud. Importing this is cheap: the parser and the classes in
`definition` load only if there is a file to parse.
"""

from stoker.project.lookup import FILE_NAME, find_project, load_project, require_project_file

__all__ = ["FILE_NAME", "find_project", "load_project", "require_project_file"]
