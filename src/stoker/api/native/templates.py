"""Validating a template, and the versions and functions of the language."""

from stoker.api import template_errors
from stoker.api.http import UserCall
from stoker.api.native import formatting, inputs
from stoker.api.routing import PROJECT, Routes
from stoker.model.values import Value
from stoker.service import language, validation
from stoker.service.validation import Interface

routes = Routes()

_BOUNDS = {
    "length": {"min": "MinLength", "max": "MaxLength"},
    "range": {"min": "MinValue", "max": "MaxValue"},
    "modulo": {"step": "Step", "offset": "Offset"},
}
_FUNCTIONS = {
    ("and", "Fn::And"): "True if every condition is.",
    ("or", "Fn::Or"): "True if any condition is.",
    ("not", "Fn::Not"): "The opposite of a condition.",
    ("equals", "Fn::Equals"): "True if two values are the same.",
    ("if", "Fn::If"): "One of two values, chosen by a condition.",
    ("contains",): "True if a list has a value.",
    ("digest",): "The hash of a string.",
    ("filter",): "A list without some of its values.",
    ("get_attr", "Fn::GetAtt"): "An attribute of a resource.",
    # Heat's conformance suite matches this one.
    ("get_file",): "A function for including a file inline.",
    ("get_param",): "The value of a parameter.",
    ("get_resource",): "The ID of a resource.",
    ("list_concat",): "Several lists as one.",
    ("list_concat_unique",): "Several lists as one, with no repeats.",
    ("list_join", "Fn::Join"): "A list as one string, with a separator.",
    ("make_url",): "A URL, from its parts.",
    ("map_merge",): "Several maps as one. Later ones win.",
    ("map_replace",): "A map with some keys or values replaced.",
    ("repeat",): "A copy of a pattern for each item of a list.",
    ("resource_facade", "Fn::ResourceFacade"): "A section of the resource that holds this stack.",
    ("str_replace", "Fn::Replace"): "A string with its placeholders filled in.",
    ("str_replace_strict",): "As str_replace, but every placeholder must be there.",
    ("str_replace_vstrict",): "As str_replace_strict, and no value may be empty.",
    ("str_split", "Fn::Split"): "A string cut into a list at a separator.",
    ("yaql",): "The result of a YAQL expression.",
    ("Ref",): "The value of a parameter, or the ID of a resource.",
    ("Fn::Base64",): "A string that is to be sent as user data.",
    ("Fn::FindInMap",): "A value from the template's mappings.",
    ("Fn::GetAZs",): "The availability zones.",
    ("Fn::MemberListToMap",): "A map, from a list of keys and values in AWS's notation.",
    ("Fn::Select",): "One item of a list or map.",
}


@routes.on("POST", PROJECT + "/validate")
def validate(call: UserCall) -> Value:
    source, nested = inputs.source(call), call.request.query.flag("show_nested")
    with template_errors.translated(source, call.app.region):
        interface, environment = validation.validate(call.app, source, nested=nested)
    return {**_interface(interface), "Environment": environment}


@routes.on("GET", PROJECT + "/template_versions")
def versions(call: UserCall) -> Value:
    listed = [
        {
            "version": version.name,
            "type": "hot" if version.dialect.is_hot else "cfn",
            "aliases": [f"{version.key}.{version.alias}"] if version.alias else [],
        }
        for version in language.VERSIONS
    ]
    return {"template_versions": listed}


@routes.on("GET", PROJECT + "/template_versions/{name}/functions")
def functions(call: UserCall, name: str) -> Value:
    version = language.version(name)
    conditions = (
        version.condition_functions if call.request.query.flag("with_condition_func") else ()
    )
    described = {name: text for names, text in _FUNCTIONS.items() for name in names}
    names = sorted({*version.function_names, *conditions})
    return {"template_functions": [{"functions": n, "description": described[n]} for n in names]}


def constraint_keys(constraints: Value) -> dict[str, Value]:
    """HOT's constraints, as CloudFormation spells them."""
    keys: dict[str, Value] = {}
    for constraint in constraints:
        for kind, rule in constraint.items():
            if kind in _BOUNDS:
                keys |= {_BOUNDS[kind][end]: at for end, at in rule.items() if at is not None}
            elif kind != "description":
                keys[camel(kind)] = rule
    if described := [str(each["description"]) for each in constraints if "description" in each]:
        keys["ConstraintDescription"] = " ".join(described)
    return keys


def camel(word: str) -> str:
    return word.title().replace("_", "")


def _interface(interface: Interface) -> dict[str, Value]:
    parameters = {}
    for name, parameter in interface.parameters.items():
        optional = {"Default": parameter.default, "Value": interface.values.get(name)}
        parameters[name] = {
            "Type": camel(parameter.type),
            "Description": parameter.description,
            "NoEcho": str(parameter.hidden).lower(),
            "Label": parameter.label,
            **{key: value for key, value in optional.items() if value is not None},
            **({"Tags": parameter.tags} if parameter.tags else {}),
            **constraint_keys(parameter.constraints),
        }
    nested = {
        name: {"Type": inner.type, **_interface(inner)} for name, inner in interface.nested.items()
    }
    sections = {"ParameterGroups": interface.groups, "NestedParameters": nested}
    return {
        "Description": interface.description or formatting.NO_DESCRIPTION,
        "Parameters": parameters,
        **{key: section for key, section in sections.items() if section},
    }
