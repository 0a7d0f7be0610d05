"""A seeded sequence of API calls. It records the replies of whichever service it is sent to.

A resource that fails depends on all of its siblings, and a scaling group changes by one member
at a time, so no reply depends on timing.
"""

import json
import random
from dataclasses import dataclass

from tests.api.service import eventually, send
from tests.support.world import attr, hot, ref, resource


def param(name):
    return {"get_param": name}


def parameters(**defaults):
    types = {str: "string", int: "number", bool: "boolean", list: "comma_delimited_list"}
    return {name: {"type": types[type(v)], "default": v} for name, v in defaults.items()}


def dummy(**properties):
    return resource("OS::Heat::TestResource", **properties)


NODE = hot(
    {
        "server": dummy(value=param("word"), update_replace=param("replace")),
        "boot": dummy(depends_on="server", fail=param("fail")),
    },
    {"OS::stack_id": ref("server"), "word": attr("server", "output")},
    parameters=parameters(word="", replace=False, fail=False),
)
FILES = {"node.yaml": json.dumps(NODE)}
CLUSTER = hot(
    {
        "name": resource("OS::Heat::Value", value=param("word")),
        "nodes": resource(
            "OS::Heat::ResourceGroup",
            count=param("count"),
            removal_policies=[{"resource_list": param("remove")}],
            resource_def=resource("node.yaml", word="node-%index%", replace=param("replace")),
        ),
        "master": resource("node.yaml", word=attr("name", "value"), fail=param("fail"))
        | {"depends_on": ["nodes"], "metadata": {"role": "master"}},
    },
    {"nodes": attr("nodes", "word"), "ids": attr("nodes", "refs"), "word": attr("master", "word")},
    parameters=parameters(word="first", count=1, remove=[], replace=False, fail=False),
)


def policy(step):
    return resource(
        "OS::Heat::ScalingPolicy",
        adjustment_type="change_in_capacity",
        scaling_adjustment=step,
        auto_scaling_group_id=ref("group"),
    )


SCALING = hot(
    {
        "group": resource(
            "OS::Heat::AutoScalingGroup",
            min_size=1,
            max_size=2,
            resource=dummy(value=param("word")),
        ),
        "grow": policy(1),
        "shrink": policy(-1),
    },
    {"words": attr("group", "outputs_list", "output")},
    parameters=parameters(word="first"),
)


@dataclass
class Reply:
    step: str
    request: str
    status: int
    body: object


class Recorder:
    """Sends the calls about one stack. `replies` has every reply except those to polls."""

    def __init__(self, api, name):
        self.api, self.name, self.stack = api, name, None
        self.replies, self._steps, self._step, self._seen_events = [], 0, "", set()

    def step(self, title):
        self._steps += 1
        self._step = f"{self._steps} {title}"

    def call(self, method, path, body=None):
        headers = {"X-Auth-Token": self.api.token, "Accept": "application/json"}
        reply = send(method, f"{self.api.url}/v1/{self.api.project_id}{path}", body, headers)
        is_json = reply.body and "json" in reply.headers.get("Content-Type", "")
        shown = reply.json if is_json else reply.headers.get("Location")
        self.replies.append(Reply(self._step, f"{method} {path}", reply.status, shown))
        return shown

    def create(self, template, **fields):
        self.step("create")
        body = {"stack_name": self.name, "template": template, "files": FILES, **fields}
        self.stack = f"/stacks/{self.name}/{self.call('POST', '/stacks', body)['stack']['id']}"
        self._wait(None, "CREATE")
        self.read_everything()

    def change(self, title, method, path, body, action):
        self.step(title)
        before = self._last_event()
        self.call(method, self.stack + path, body)
        assert self.replies[-1].status < 300, self.replies[-1]
        self._wait(before, action)
        self.read_everything()

    def update(self, title, rolls_back=False, **values):
        body = {"parameters": values, "disable_rollback": not rolls_back}
        self.change(title, "PATCH", "", body, "ROLLBACK" if rolls_back else "UPDATE")

    def act(self, action):
        self.change(action, "POST", "/actions", {action: None}, action.upper())

    def signal(self, name, size):
        self.step(f"signal {name}")
        self.call("POST", f"{self.stack}/resources/{name}/signal")
        members, metadata = self.nested("group"), f"{self.stack}/resources/group/metadata"
        eventually(lambda: len(self.api.resources(members)) == size)
        eventually(lambda: not self.api.get(metadata)["metadata"]["scaling_in_progress"])
        last = f"{self.stack}/resources/{name}/events?sort_dir=desc&limit=1"
        eventually(lambda: self.api.get(last)["events"][0]["id"] not in self._seen_events)
        self.read_everything()
        self.call("GET", metadata)

    def delete(self):
        self.step("delete")
        self.call("DELETE", self.stack)
        eventually(lambda: self.api.show(self.stack)["deletion_time"])
        self.call("GET", self.stack)
        self.call("GET", f"/stacks/{self.name}")
        self._read_new_events()

    def nested(self, *names):
        stack = self.stack
        for name in names:
            stack = self.api.nested(stack, name)
        return stack

    def read_everything(self):
        resources = self.call("GET", f"{self.stack}/resources?nested_depth=3")["resources"]
        self.call("GET", self.stack)
        for link in (link for item in resources for link in item["links"]):
            if link["rel"] == "nested":
                self.call("GET", "/stacks" + link["href"].split("/stacks")[1])
        self._read_new_events()

    def _read_new_events(self):
        events = self.call("GET", f"{self.stack}/events?sort_dir=asc")["events"]
        events[:] = [event for event in events if event["id"] not in self._seen_events]
        self._seen_events |= {event["id"] for event in events}

    def _last_event(self):
        return next(iter(self.api.events(self.stack, "sort_dir=desc&limit=1")), None)

    def _wait(self, before, action):
        def has_ended():
            event = self._last_event()
            is_about_stack = event and event != before and event["resource_name"] == self.name
            ends = (f"{action}_COMPLETE", f"{action}_FAILED")
            return is_about_stack and event["resource_status"] in ends

        eventually(has_ended)
        path = f"{self.stack}?resolve_outputs=false"
        eventually(lambda: "PROGRESS" not in self.api.get(path)["stack"]["stack_status"])


def cluster(calls, chance):
    """A group of nested stacks, through a shuffled list of changes."""

    def members():
        return sorted(calls.api.resources(calls.nested("nodes")))

    def word():
        return f"word-{chance.randrange(1000)}"

    def grow_and_remove():
        calls.update("grow", count=2)
        server = calls.api.ids(calls.nested("nodes", chance.choice(members())))["server"]
        calls.update("remove a node", count=1, remove=[server])

    def fail_and_repair():
        calls.update("fail", fail=True)
        calls.update("repair", fail=False)

    def heal():
        calls.step("mark unhealthy")
        node = calls.nested("nodes", chance.choice(members()))
        calls.call("PATCH", f"{node}/resources/server", {"mark_unhealthy": True})
        calls.call("GET", f"{node}/resources/server")
        calls.update("heal")

    def suspend_and_resume():
        calls.act("suspend")
        calls.act("resume")

    changes = [
        grow_and_remove,
        fail_and_repair,
        heal,
        suspend_and_resume,
        lambda: calls.act("check"),
        lambda: calls.update("change a value", word=word()),
        lambda: calls.update("change nothing"),
        lambda: calls.update("roll back", rolls_back=True, fail=True),
    ]
    calls.create(CLUSTER, parameters={"word": word()}, tags="a,b", timeout_mins=30)
    for change in chance.sample(changes, len(changes)):
        change()
    calls.delete()


def scaling(calls, chance):
    calls.create(SCALING)
    calls.signal("grow", 2)
    calls.update("change the members", word=f"word-{chance.randrange(1000)}")
    calls.signal("shrink", 1)
    calls.step("read")
    calls.call("GET", f"{calls.stack}/resources/group")
    calls.call("GET", f"{calls.nested('group')}/template")
    calls.delete()


def failure(calls, chance):
    calls.create(CLUSTER, parameters={"fail": True, "count": chance.randint(1, 2)})
    calls.update("repair", fail=False)
    calls.delete()


def reads(calls, chance):
    """Each kind of read, and requests that are refused."""
    calls.create(CLUSTER, tags="a,b", environment={"parameters": {"word": "given"}})
    stack, nodes, master = calls.stack, calls.nested("nodes"), calls.nested("master")
    request = {"stack_name": "other", "template": CLUSTER, "files": FILES}
    same_names = hot({"word": dummy()}, parameters=parameters(word=""))
    parts = ["template", "environment", "files", "outputs", "outputs/word", "outputs/none"]
    parts += ["snapshots", "resources/none", "resources/master/metadata", "resources?type=Value"]
    parts += [f"resources/{name}" for name in CLUSTER["resources"]]
    parts += ["resources?colour=red", "resources/none/events", "events?resource_name=name"]
    requests = [("GET", f"{stack}/{part}") for part in parts]
    requests += [("GET", f"{inner}/template") for inner in (nodes, master)]
    requests += [
        ("GET", f"/stacks?name={calls.name}"),
        ("GET", "/stacks?tags=c"),
        ("GET", f"/stacks/{calls.name}"),
        ("GET", "/stacks/none"),
        ("POST", "/validate", {"template": NODE}),
        ("POST", "/stacks", request | {"stack_name": calls.name}),
        ("POST", f"{stack}/actions", {"none": None}),
        ("POST", f"{stack}/actions", {"cancel_update": None}),
        ("PATCH", f"{stack}/resources/name", {}),
        ("PUT", stack, {"template": CLUSTER, "files": FILES, "parameters": {"unknown": 1}}),
        ("POST", "/stacks/preview", request | {"template": same_names}),
    ]
    calls.step("read")
    for request in chance.sample(requests, len(requests)):
        calls.call(*request)
    calls.delete()


STORIES = [cluster, scaling, failure, reads]


def record(story, api, seed):
    calls = Recorder(api, story.__name__)
    story(calls, random.Random(seed))
    return calls.replies
