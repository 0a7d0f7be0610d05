"""docs/python-api.md lists exactly the public API, with the right arguments."""

import inspect
import re
from contextlib import AbstractAsyncContextManager
from typing import get_origin

import stoker.stacks
from stoker.stacks import Stacks
from stoker.stacks.state import State
from tests.docs.manual import code_spans, text_of

PAGE = text_of("docs/python-api.md")
MEMBERS = {
    prefix + name: member
    for prefix, owner in (("", Stacks), ("state.", State))
    for name, member in vars(owner).items()
    if not name.startswith("_")
}


def as_documented(name, method):
    signature = inspect.signature(method)
    arguments = []
    for parameter in list(signature.parameters.values())[1:]:
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in arguments:
            arguments.append("*")
        arguments.append(parameter.name)
    call = f"{name}({', '.join(arguments)})"
    if get_origin(signature.return_annotation) is AbstractAsyncContextManager:
        return f"async with {call}"
    return f"await {call}" if inspect.iscoroutinefunction(method) else call


def test_the_tables_have_every_method_with_its_arguments():
    methods = {as_documented(*item) for item in MEMBERS.items() if inspect.isfunction(item[1])}
    assert set(re.findall(r"^\| `([^`]+\))` \|", PAGE, re.M)) == methods


def test_the_constructor_and_every_property_are_mentioned():
    properties = {name for name, member in MEMBERS.items() if isinstance(member, property)}
    assert {as_documented("Stacks", Stacks.__init__), *properties} <= set(code_spans(PAGE))


def test_the_classes_on_the_page_are_the_public_ones():
    classes = {span for span in code_spans(PAGE) if re.fullmatch(r"([A-Z][a-z]+)+", span)}
    assert classes - {"True", "None", "Sandbox"} == set(stoker.stacks.__all__)
