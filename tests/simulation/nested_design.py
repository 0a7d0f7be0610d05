"""A tree of nested stacks and groups, in which each choice reaches a different set of scopes."""

from dataclasses import dataclass

from tests.support.world import attr, hot, ref, resource, source_of, unknown_value

_CHOICES = {
    "word": ["a", "b"],  # Passed to every leaf, and read by those that `chosen` names.
    "chosen": ["0", "1", "side", "none"],
    "count": [2, 3, 1],
    "secret": ["one-secret-value", "another-secret"],
    "leaf_text": ["x", "y"],
    "script": ["echo 1", "echo 2"],
    "default": ["p", "q"],  # A parameter default in the environment.
    "note": ["n1", "n2"],  # A nested stack's metadata, read through resource_facade.
    "number": [1, True, 1.0],
    "port": [True, False],
    "port_name": ["port", "other"],
    "root_name": ["net", "renamed"],
    "by_name": [False] * 5 + [True],  # A port in a leaf names the root's network.
    "drawn": ["k", "l"],  # Unknown in the plan that changes it.
    "reach": [None, "resource.label.value", "resource.label", "resource.port.mac_address"],
    "reach_deeper": [False, True],
    "order": [False, True],
    "rolling": [False, True],
    "extra": [False, True],
    "warns": [False] * 4 + [True],
    "fails": [False] * 7 + [True],
    "policy": ["Delete", "Retain"],
}


@dataclass(frozen=True)
class NestedDesign:
    choices: dict

    @classmethod
    def draw(cls, random):
        choices = {name: random.choice(values) for name, values in _CHOICES.items()}
        return cls(choices | {"fails": False})

    def mutated(self, random):
        names = random.sample(list(_CHOICES), random.choice([1, 1, 2, 3]))
        changes = {name: random.choice(_CHOICES[name]) for name in names}
        return NestedDesign(self.choices | {"fails": False} | changes)

    def source(self):
        c = self.choices
        files = {"middle.yaml": self._middle(), "leaf.yaml": self._leaf(), "run.sh": c["script"]}
        parameters = {name: c[name] for name in ("word", "chosen", "secret")}
        environment = {"parameter_defaults": {"setting": c["default"]}}
        return source_of(self._root(), parameters, files, environment)

    def _root(self):
        c = self.choices
        given = {"word": _param("word"), "chosen": _param("chosen"), "network": ref("net")}
        side = resource(
            "leaf.yaml", **given, index="side", data=[c["number"], attr("drawn", "value")]
        )
        resources = {
            "net": resource("OS::Neutron::Net", name=c["root_name"]),
            "drawn": unknown_value(c["drawn"]),
            "middle": resource("middle.yaml", **given, count=c["count"], password=_param("secret")),
            "side": side | {"metadata": {"note": c["note"]}},
            "reader": resource("OS::Heat::Value", value=[attr("side", "result"), *self._reaches()]),
            "failing": resource("OS::Heat::TestResource", value=str(c["fails"]), fail=c["fails"]),
        }
        if c["order"]:
            resources["middle"]["depends_on"] = "side"
        if c["extra"]:
            resources["extra"] = resource("OS::Heat::Value", value=attr("middle", "results"))
        parameters = _strings("word", "chosen") | {"secret": {"type": "string", "hidden": True}}
        outputs = {"results": attr("middle", "results"), "read": attr("reader", "value")}
        return hot(resources, outputs, parameters=parameters)

    def _reaches(self):
        c = self.choices
        if c["reach"] and (c["port"] or "port" not in c["reach"]):
            yield attr("side", c["reach"])
            if c["reach_deeper"]:
                yield attr("middle", f"resource.members.resource.0.{c['reach']}")

    def _middle(self):
        given = {name: _param(name) for name in ("word", "chosen", "network")}
        member = resource("leaf.yaml", **given, index="%index%") | {"metadata": {"note": "fixed"}}
        members = resource("OS::Heat::ResourceGroup", count=_param("count"), resource_def=member)
        if self.choices["rolling"]:
            members["update_policy"] = {"rolling_update": {"min_in_service": 2}}
        keeper = resource("OS::Heat::Value", value=_param("password"))
        parameters = _strings("word", "chosen", "network", "password")
        parameters["count"] = {"type": "number"}
        outputs = {"results": attr("members", "result")}
        return hot({"members": members, "keeper": keeper}, outputs, parameters=parameters)

    def _leaf(self):
        c = self.choices
        parts = [
            c["leaf_text"],
            {"if": ["is_chosen", _param("word"), "fixed"]},
            {"get_file": "run.sh"},
            {"resource_facade": "metadata"},
            _param("setting"),
            _param("data"),
        ]
        resources = {
            "label": resource("OS::Heat::Value", value=parts) | {"deletion_policy": c["policy"]},
            "token": resource("OS::Heat::RandomString", length=8),
        }
        if c["warns"]:
            resources["token"] = resource("OS::Heat::TestResource", client_name="nova")
        outputs = {"result": attr("label", "value")}
        if c["port"]:
            network = c["root_name"] if c["by_name"] else _param("network")
            resources["port"] = resource("OS::Neutron::Port", network=network, name=c["port_name"])
            outputs["name"] = attr("port", "name")
        parameters = _strings("word", "chosen", "network", "index", "setting")
        parameters["data"] = {"type": "json", "default": []}
        conditions = {"is_chosen": {"equals": [_param("index"), _param("chosen")]}}
        return hot(resources, outputs, parameters=parameters, conditions=conditions)


def _param(name):
    return {"get_param": name}


def _strings(*names):
    return {name: {"type": "string"} for name in names}
