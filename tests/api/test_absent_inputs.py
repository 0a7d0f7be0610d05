"""The API drops earlier inputs as Heat does. `up` notices if those it stored are absent."""

import json

import pytest

from stoker.stacks import Refused
from tests.support.world import hot, resource, source_of

TEMPLATE = hot(
    {"v": resource("OS::Heat::Value", value={"get_param": "word"})},
    parameters={"word": {"type": "string", "default": "plain"}},
    outputs={"said": {"get_attr": ["v", "value"]}},
)
ENVIRONMENT = {"parameter_defaults": {"word": "given"}}
FILE = "file:///ci/prod.yaml"
INPUTS = {
    "-P word": {"parameters": {"word": "given"}},
    "sent to the API": {"environment": ENVIRONMENT},
    f"-e {FILE}": {"environment_files": [FILE], "files": {FILE: json.dumps(ENVIRONMENT)}},
}


def up(service, **inputs):
    return service.use_stacks(lambda stacks: stacks.up("demo", source_of(TEMPLATE, **inputs)))


@pytest.mark.parametrize("name", INPUTS)
def test_up_notices_the_absence_of_an_input_that_the_api_stored(service, api, name):
    stack = api.create(TEMPLATE, **INPUTS[name])
    with pytest.raises(Refused, match=name):
        up(service)
    api("PATCH", stack, {}, 202)
    api.settles(stack, "UPDATE_COMPLETE")
    with pytest.raises(Refused, match="sent to the API"):
        up(service)
    assert up(service, environment=ENVIRONMENT).ok
    assert api.outputs(stack) == {"said": "given"}

    api.update(stack, TEMPLATE)
    assert api.outputs(stack) == {"said": "plain"}
