"""Template errors keep the wording that Heat's clients match."""

import json

import pytest

from tests.api.templates import value
from tests.support.world import attr, hot, resource


def refusal(api, template, **fields):
    response = api("POST", "/stacks", {"stack_name": "demo", "template": template, **fields})
    assert response.error[0] == 400
    return response


def remote_stack(**properties):
    return hot(
        {"far": resource("OS::Heat::Stack", template={"get_file": "far.yaml"}, **properties)}
    )


def test_an_undeclared_parameter_names_the_property_that_reads_it(api):
    assert refusal(api, hot({"a": value({"get_param": "word"})})).message == (
        "Property error: : resources.a.properties.value: : The Parameter (word) was not provided."
    )


def test_a_missing_parameter_suggests_no_command_line_option(api):
    template = hot({}, parameters={"word": {"type": "string"}})
    assert refusal(api, template).message == "The Parameter (word) was not provided."


def test_an_unknown_parameter_in_an_environment_is_named(api):
    response = refusal(api, hot({}), environment={"parameters": {"word": "one"}})
    assert response.error == (400, "UnknownUserParameter")
    assert response.message.startswith("The Parameter (word) was not defined in template.")


def test_an_unknown_key_inside_a_property_names_that_property(api):
    port = resource("OS::Neutron::Port", network="private", fixed_ips=[{"colour": "red"}])
    assert 'fixed_ips.0: there is no property "colour"' in refusal(api, hot({"a": port})).message


def test_an_unknown_type_behind_a_registry_entry_names_both(api):
    environment = {"resource_registry": {"My::Type": "No::Such"}}
    message = refusal(api, hot({"a": resource("My::Type")}), environment=environment).message
    assert message.startswith('resources.a: there is no resource type "No::Such", to which')


def test_an_unknown_region_of_a_remote_stack_is_named(api):
    template = remote_stack(context={"region_name": "Mars"})
    response = refusal(api, template, files={"far.yaml": json.dumps(hot({"a": value()}))})
    assert response.message == (
        'Cannot establish connection to Heat endpoint at region "Mars" due to '
        '"public endpoint for orchestration service in Mars region not found"'
    )


@pytest.mark.parametrize(
    ("inner", "cause"),
    [
        ({"heat_template_version": "x"}, "The template version is invalid: x"),
        (hot({}, resource={}), "The template section is invalid: resource"),
    ],
)
def test_a_bad_template_of_a_remote_stack_fails_its_validation(api, inner, cause):
    message = refusal(api, remote_stack(), files={"far.yaml": json.dumps(inner)}).message
    assert message.startswith("Failed validating stack template using Heat endpoint at region")
    assert message.endswith(f'due to "ERROR: {cause}"')


def test_a_changed_immutable_parameter_is_named(api):
    template = hot({}, parameters={"word": {"type": "string", "immutable": True}})
    stack = api.create(template, parameters={"word": "one"})
    response = api("PUT", stack, {"template": template, "parameters": {"word": "two"}})
    assert response.error == (400, "ImmutableParameterModified")
    assert "immutable and may not be updated: word" in response.message


def test_a_failed_output_of_a_nested_stack_names_the_output_and_its_cause(api):
    inner = hot({}, {"word": {"get_param": "absent"}})
    template = hot({"inner": resource("inner.yaml")}, {"said": attr("inner", "word")})
    stack = api.create(template, files={"inner.yaml": json.dumps(inner)})
    assert api.show(stack)["outputs"][0]["output_error"] == (
        "Error in inner output word: The Parameter (absent) was not provided."
    )


def test_validation_allows_properties_that_do_not_match_a_provider_template(api):
    inner = hot({}, parameters={"word": {"type": "string"}})
    template = hot({"inner": resource("inner.yaml", colour="red")})
    body = {"template": template, "files": {"inner.yaml": json.dumps(inner)}}
    assert api("POST", "/validate", body).status == 200
    assert api("POST", "/validate", {"template": hot({"a": value(colour="red")})}).status == 400
