"""Cuts the lifecycle cases down to small templates around one resource, the subject."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from stoker.resources import catalogue
from tests.resources.convergence.values import TABLES
from tests.resources.lifecycle.all_cases import CASES
from tests.resources.lifecycle.case import Case

_REFERENCE = re.compile(r'("get_resource": "|"get_attr": \[")(\w+)')
_SUBNET = re.compile(r".*::Subnet")
_ROUTING = re.compile(r".*::(Router(Interface|Gateway)|VPCGatewayAttachment|SubnetRouteTable.*)")
_NEEDS_ROUTING = re.compile(r"FloatingIP|EIP|ExtraRoute|VPN|IPsecSite")


@dataclass(frozen=True)
class Setting:
    """A resource in one of a case's templates."""

    case: Case
    resources: dict
    subject: str

    @property
    def properties(self):
        """The subject's properties, under their current names."""
        definition = self.resources[self.subject]
        schemas = catalogue().get(definition["type"]).schema.properties
        given = definition.get("properties", {})
        return {schemas[n].renamed_to or n: value for n, value in given.items() if n in schemas}

    def templates(self, states):
        """The `resources` for each state of the subject. They differ in the subject alone."""
        type = self.resources[self.subject]["type"]
        subjects = [{"type": type, "properties": state} for state in states]
        others = self._with_dependencies(subjects)
        return [others | {self.subject: subject} for subject in subjects]

    def can_refer_to(self, value):
        """Whether every resource that the value refers to is defined."""
        known = TABLES["helpers"] | self.resources
        return all(re.sub("^(twin|clone)_", "", name) in known for name in _references(value))

    def _with_dependencies(self, definitions):
        """The resources that these need, with or without a reference."""
        known = TABLES["helpers"] | self.resources
        found, wanted = {}, _references(definitions)
        if _NEEDS_ROUTING.search(json.dumps(definitions)):
            wanted |= self._of_type(_ROUTING, self.resources)
        while wanted:
            name = min(wanted)
            found[name] = _definition(name, known)
            wanted |= _references(found[name])
            wanted |= self._implied_by(name, known)
            wanted -= {*found, self.subject}
        return found

    def _implied_by(self, name, known):
        """A network's subnets."""
        prefix = "clone_" if name.startswith("clone_") else ""
        subnets = self._of_type(_SUBNET, known)
        return {prefix + n for n in subnets if name.removeprefix(prefix) in _references(known[n])}

    def _of_type(self, pattern, known):
        names = (name for name in known if pattern.fullmatch(known[name]["type"]))
        return {name for name in names if not _depends_on(name, self.subject, known)}


@cache
def settings():
    """By type, every resource of every case. The minimal templates come first."""
    found = defaultdict(list)
    cases = [case for case in CASES.values() if not case.files]  # A template here is one file.
    extra = Case("values.yaml", json.dumps(TABLES["without_case"]), on_lab=False)
    stages = [(case, []) for case in [*cases, extra]]
    stages += [(case, [case.full]) for case in cases]
    stages += [(case, [case.full, each.patch]) for case in cases for each in case.changes]
    for case, patches in stages:
        resources = case.resources(*patches)
        for name, definition in resources.items():
            found[catalogue().get(definition["type"]).name].append(Setting(case, resources, name))
    return found


def _definition(name, known):
    """`twin_x` is a copy of x. `clone_x` is a copy that has its own copies of x's dependencies."""
    if name in known:
        return known[name]
    prefix, _, original = name.partition("_")
    text = json.dumps(known[original]).replace("UNIQUE", f"UNIQUE-{prefix}")
    if prefix == "clone":
        text = _REFERENCE.sub(r"\1clone_\2", text)
    else:
        text = re.sub(r'("cidr": "|"CidrBlock": ")10\.\d+', r"\g<1>10.99", text)
    return json.loads(text)


def _references(value):
    return {name for _, name in _REFERENCE.findall(json.dumps(value))}


def _depends_on(name, other, known):
    return name == other or any(_depends_on(n, other, known) for n in _references(known[name]))
