"""Polls a listener over HTTP, as the `cfn` collector of os-collect-config does."""

import json
from urllib.parse import urlencode, urlsplit
from xml.etree import ElementTree

from stoker.guests import signing
from tests.api.service import send


def poll(cfn, **changes):
    url = urlsplit(cfn["metadata_url"])
    query = {
        "Action": "DescribeStackResource",
        "StackName": cfn["stack_name"],
        "LogicalResourceId": cfn["path"].partition(".")[0],
        "AWSAccessKeyId": cfn["access_key_id"],
        "SignatureVersion": "2",
        "SignatureMethod": "HmacSHA256",
        **changes,
    }
    signature = signing.version_2(cfn["secret_access_key"], "GET", url.netloc, url.path, query)
    return send("GET", f"{url.geturl()}?{urlencode({**query, 'Signature': signature})}")


def polled_deployments(cfn):
    return json.loads(ElementTree.fromstring(poll(cfn).body).findtext(".//Metadata"))["deployments"]
