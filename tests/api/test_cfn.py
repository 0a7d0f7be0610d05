"""The CloudFormation-compatible API."""

import json
from urllib.parse import urlencode
from xml.etree import ElementTree

from tests.api.service import eventually, send
from tests.api.templates import waiting

TEMPLATE = {
    "AWSTemplateFormatVersion": "2010-09-09",
    "Description": "A <small> one",
    "Parameters": {"Word": {"Type": "String", "Default": "none"}},
    "Resources": {
        "It": {
            "Type": "OS::Heat::TestResource",
            "Properties": {"value": {"Ref": "Word"}},
            "Metadata": {"note": "kept"},
        }
    },
    "Outputs": {"Said": {"Value": {"Fn::GetAtt": ["It", "output"]}}},
}


def query(api, action, **fields):
    headers = {"X-Auth-Token": api.token, "Content-Type": "application/x-www-form-urlencoded"}
    return send("POST", f"{api.url}/v1/", urlencode({"Action": action, **fields}).encode(), headers)


def result(api, action, **fields):
    response = query(api, action, ContentType="JSON", **fields)
    assert response.status == 200, response.body
    return response.json[f"{action}Response"][f"{action}Result"]


def code(response):
    return response.status, ElementTree.fromstring(response.body).findtext("Error/Code")


def settled(api, arn, state):
    def described():
        [stack] = result(api, "DescribeStacks", StackName=arn)["Stacks"]
        return stack["StackStatus"] == state and stack

    return eventually(described)


def test_a_stack_is_created_updated_and_deleted(api):
    def given(word):
        member = "Parameters.member.1.Parameter"
        pair = {f"{member}Key": "Word", f"{member}Value": word}
        return {"StackName": "demo", "TemplateBody": json.dumps(TEMPLATE), **pair}

    arn = result(api, "CreateStack", **given("one"))["StackId"]
    assert settled(api, arn, "CREATE_COMPLETE")["Outputs"][0]["OutputValue"] == "one"
    assert code(query(api, "CreateStack", **given("one"))) == (400, "AlreadyExists")
    assert result(api, "UpdateStack", **given("two")) == {"StackId": arn}
    parameters = settled(api, arn, "UPDATE_COMPLETE")["Parameters"]
    assert {"ParameterKey": "Word", "ParameterValue": "two"} in parameters

    listed = ElementTree.fromstring(query(api, "ListStacks").body)
    assert listed.findtext(".//StackSummaries/member/TemplateDescription") == "A <small> one"
    assert result(api, "GetTemplate", StackName="demo") == {"TemplateBody": TEMPLATE}
    newest = result(api, "DescribeStackEvents")["StackEvents"][0]
    assert (newest["LogicalResourceId"], newest["ResourceStatus"]) == ("demo", "UPDATE_COMPLETE")
    [summary] = result(api, "ListStackResources", StackName="demo")["StackResourceSummaries"]
    found = result(api, "DescribeStackResources", PhysicalResourceId=summary["PhysicalResourceId"])
    assert [each["StackId"] for each in found["StackResources"]] == [arn]
    detail = result(api, "DescribeStackResource", StackName="demo", LogicalResourceId="It")
    assert detail["StackResourceDetail"]["Metadata"] == {"note": "kept"}

    result(api, "UpdateStack", StackName="demo", TemplateBody=json.dumps(waiting()))
    result(api, "CancelUpdateStack", StackName="demo")
    settled(api, arn, "ROLLBACK_COMPLETE")
    result(api, "DeleteStack", StackName="demo")
    settled(api, arn, "DELETE_COMPLETE")


def test_validation_and_cost(api):
    [parameter] = result(api, "ValidateTemplate", TemplateBody=json.dumps(TEMPLATE))["Parameters"]
    assert (parameter["ParameterKey"], parameter["DefaultValue"]) == ("Word", "none")
    assert "Url" in result(api, "EstimateTemplateCost")


def test_errors_have_cloudformations_codes(service, api):
    both = {"StackName": "a", "DisableRollback": "true", "OnFailure": "DELETE"}
    assert code(query(api, "Dance\0")) == (400, "InvalidAction")
    assert code(query(api, "")) == (400, "MissingAction")
    assert code(query(api, "DeleteStack")) == (400, "MissingParameter")
    assert code(query(api, "DeleteStack", StackName="absent")) == (400, "InvalidParameterValue")
    assert code(query(api, "ValidateTemplate", TemplateBody="{")) == (400, "InvalidParameterValue")
    assert code(query(api, "CreateStack", **both)) == (400, "InvalidParameterCombination")
    reader = service.user_with("reader")
    assert code(query(reader, "DeleteStack", StackName="a")) == (403, "AccessDenied")
    assert query(reader, "ListStacks").status == 200
