"""Simulates the software inside servers, against a World's sandbox and an in-memory listener."""

import asyncio
import json
import shlex
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit
from xml.etree import ElementTree

from stoker.api.cfn.encoding import as_xml
from stoker.guests import keys, receive, signals, signing
from stoker.model.errors import NotFound, Refused

LISTENER = "http://stoker.example:8004"


class PollFailed(Exception):
    pass


class Guests:
    def __init__(self, world, listener=LISTENER):
        """With no listener, guests have only Swift."""
        self.world = world
        self.store = world.stacks.state.store
        self.listen(listener)

    def listen(self, url, temporary=False):
        self.world.stacks.set_guest_url(url, temporary=temporary)

    @property
    def document_store(self):
        return self.store.documents(self.store.stacks(deleted=True)[0].project_id)

    def documents(self):
        kinds = ("guest_key", "guest_server", "wait_handle", "wait_handle_part", "access_policy")
        kinds += ("software_config", "software_deployment")
        return [document for kind in kinds for document in self.document_store.list(kind)]

    def during(self, operation, guest):
        """Run an operation and `guest()` concurrently, and return the operation's outcome."""

        async def both():
            guest_task = asyncio.create_task(guest())
            outcome = await operation
            if guest_task.done():
                guest_task.result()
            guest_task.cancel()
            return outcome

        return self.world.run(both())

    async def send(self, method, url, body=b"", headers=None):
        if "temp_url_sig" in url:
            status, _, reply = await self.world.sandbox.send(method, url, headers or {}, body)
            return status, reply
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        if token := (headers or {}).get("X-Auth-Token"):
            key = keys.by_token(self.store.document, token)
        else:
            key = keys.by_signature(self.store.document, method, parts.netloc, parts.path, query)
        if "Action" in query:
            wanted = keys.Purpose.READ, query["StackName"], query["LogicalResourceId"]
        else:
            stack, _, name = unquote(parts.path).removesuffix("/signal").split("/")[-3:]
            wanted = keys.Purpose.SIGNAL, stack, name
        if key is None or not key.allows(*wanted):
            return 403, b""
        documents = self.store.documents(key.project_id)
        if "Action" in query:
            detail = {"StackResourceDetail": {"Metadata": receive.poll(documents, key.target)}}
            result = {"DescribeStackResourceResult": detail}
            return 200, as_xml({"DescribeStackResourceResponse": result}).decode()
        try:
            return 200, receive.signal(documents, key.target, signals.parse(body))
        except (Refused, NotFound) as error:
            return 400, error.message

    async def curl(self, command, body=None):
        """Send the request that the curl command describes, and return the status."""
        words = shlex.split(command)

        def option(name):
            return [words[index + 1] for index, word in enumerate(words) if word == name]

        data = option("--data-binary") + ([] if body is None else [json.dumps(body)])
        headers = dict(header.split(": ") for header in option("-H"))
        return (await self.send(option("-X")[0], words[-1], "&".join(data).encode(), headers))[0]

    async def poll(self, settings):
        """The document that os-collect-config would fetch with these settings."""
        if "request" in settings["collectors"]:
            return json.loads(await self._fetch(settings["request"]["metadata_url"]))
        cfn = settings["cfn"]
        query = {
            "Action": "DescribeStackResource",
            "StackName": cfn["stack_name"],
            "LogicalResourceId": cfn["path"].split(".")[0],
            "AWSAccessKeyId": cfn["access_key_id"],
            "SignatureMethod": "HmacSHA256",
        }
        url = urlsplit(cfn["metadata_url"])
        query["Signature"] = signing.version_2(
            cfn["secret_access_key"], "GET", url.netloc, url.path, query
        )
        reply = await self._fetch(f"{cfn['metadata_url']}?{urlencode(query)}")
        path = "DescribeStackResourceResult/StackResourceDetail/Metadata"
        return json.loads(ElementTree.fromstring(reply).find(path).text)

    async def _fetch(self, url):
        status, reply = await self.send("GET", url)
        if status != 200:
            raise PollFailed(status)
        return reply


class Agent:
    """Runs each of a server's deployments once, as heat-config does."""

    def __init__(self, guests, settings, answer=lambda config, inputs: {}):
        self.guests, self.settings, self.answer = guests, settings, answer
        self.ran = {}

    @property
    def actions(self):
        return [inputs["deploy_action"] for _, inputs in self.ran.values()]

    async def __call__(self):
        while True:
            # A real agent also goes on, as when a deletion has already removed its document.
            with suppress(PollFailed):
                document = await self.guests.poll(self.settings)
                self.settings = document["os-collect-config"]
                for config in document["deployments"]:
                    if config["id"] not in self.ran:
                        await self._run(config)
            await asyncio.sleep(1)

    async def _run(self, config):
        inputs = {entry["name"]: entry["value"] for entry in config["inputs"]}
        answer = self.answer(config, inputs)
        if answer is not None and "deploy_signal_id" in inputs:
            body = json.dumps({"deploy_status_code": 0, **answer}).encode()
            status, _ = await self.guests.send(
                inputs["deploy_signal_verb"], inputs["deploy_signal_id"], body
            )
            assert status < 300
        self.ran[config["id"]] = config, inputs
