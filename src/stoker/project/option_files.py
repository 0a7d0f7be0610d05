"""Reads a YAML file whose keys are a command's options."""

from collections.abc import Collection, Mapping

from stoker.project.file_parser import FileParser
from stoker.project.located_file import LocatedFile
from stoker.template.issues import TemplateIssue

_ADVICE = "write it as on the command line, with a list for a repeated option"


def read_options(
    path: str, repeatable: Mapping[str, bool], paths: Collection[str]
) -> dict[str, list[str]]:
    """`repeatable` has every option. The values of `paths` start from the file's folder."""
    parser = FileParser(file := LocatedFile.read(path))
    settings = parser.as_map(file.document.root, (), "the configuration")
    parser.only_keys(settings, (), "option", repeatable)
    options = {}
    for key, value in settings.items():
        if key not in repeatable or value is None:
            continue
        values = value if isinstance(value, list) else [value]
        is_nested = any(isinstance(each, dict | list) for each in values)
        if is_nested or (len(values) != 1 and not repeatable[key]):
            parser.error([key], TemplateIssue(f"the value of {key} is not valid", _ADVICE))
        options[key] = [file.resolve(str(each)) if key in paths else str(each) for each in values]
    parser.raise_errors()
    return options
