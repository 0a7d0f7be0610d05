"""Templates given as text or data, opened and checked with no files on disk."""

import json
import textwrap

from stoker.model.resource import StackIdentity
from stoker.model.scope import ScopeInput
from stoker.model.values import Unknown
from stoker.resources import catalogue
from stoker.template import VERSIONS, check, gather, open_root

CATALOGUE = catalogue()
IDENTITY = StackIdentity("demo", "stack-id", "demo", "stack-id", "project-id")
HOT = "heat_template_version: 2021-04-16\n"


class Siblings:
    """Fake sibling resources, from a map of `name` and `name.attribute`. Others are Unknown."""

    def __init__(self, answers=None):
        self._answers = answers or {}

    def reference(self, name):
        return self._answers.get(name, Unknown(name, is_reference=True))

    def attribute(self, name, attribute, path):
        key = f"{name}.{attribute}"
        return self._answers.get(key, Unknown(key)), path

    def attributes(self, name):
        return self._answers.get(f"{name}.*", Unknown(name))


def hot(text):
    return HOT + textwrap.dedent(text)


def _content(file):
    if isinstance(file, dict):
        return json.dumps(file).encode()
    return textwrap.dedent(file).encode() if isinstance(file, str) else file


def source(main, files=None, *, environments=(), **parameters):
    files = {"main.yaml": main, **(files or {})}
    files |= {
        f"env{number}.yaml": environment for number, environment in enumerate(environments, 1)
    }

    def read(location):
        if location not in files:
            raise FileNotFoundError(2, "No such file or directory")
        return _content(files[location])

    names = [f"env{number + 1}.yaml" for number in range(len(environments))]
    return gather("main.yaml", names, parameters, read=read)


def open_frame(*arguments, warnings=None, **options):
    warn = (warnings if warnings is not None else []).append
    return open_root(source(*arguments, **options), CATALOGUE, IDENTITY, warn)


def checked(*arguments, **options):
    return check(source(*arguments, **options), CATALOGUE)


def enter(frame, name, answers=None):
    resolved = frame.resolve(name, Siblings(answers))
    scope = frame.definitions[name].implementation.type
    expansion = scope.expand(ScopeInput(resolved.properties, resolved.update_policy))
    return frame.enter(name, resolved, expansion, IDENTITY).open()


def with_outputs(expressions, version="2021-04-16", **sections):
    """A template in any version, with one output for each expression."""
    [template_version] = [known for known in VERSIONS if known.date == version]
    word = template_version.dialect
    outputs = {name: {word("value"): expression} for name, expression in expressions.items()}
    return {template_version.key: version, word("outputs"): outputs, **sections}


def evaluate(expression, version="2021-04-16", *, warnings=None, **attributes):
    """Evaluate an expression. `{"get_attr": ["r", NAME]}` gives the keyword argument NAME."""
    is_hot = version > "2013"
    section, key = ("resources", "type") if is_hot else ("Resources", "Type")
    resources = {section: {"r": {key: "OS::Heat::None"}}}
    frame = open_frame(with_outputs({"out": expression}, version, **resources), warnings=warnings)
    return frame.output("out", Siblings({f"r.{name}": v for name, v in attributes.items()}))
