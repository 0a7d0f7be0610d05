"""Applies a walk's templates to the sandbox or the lab, and takes a snapshot after each."""

import json
import re
from collections import defaultdict
from contextlib import closing

from stoker.model.errors import Refused, TemplateError
from stoker.resources import catalogue
from tests.resources.convergence.snapshots import snapshot
from tests.resources.convergence.values import TABLES
from tests.resources.lifecycle.runner import CaseRunner
from tests.support.world import hot


class PlanRefused(Exception):
    """The plan refused the template, and nothing was written."""


class RunFailed(Exception):
    """The plan accepted the template, and the run failed."""


class Stack:
    """One stack, on a sandbox of its own or on the lab."""

    def __init__(self, setting, lab=None):
        self.runner = CaseRunner(setting.case, lab=lab)
        self.unique = self.runner.world.name if lab else "unique"
        self.world, self.subject = self.runner.world, setting.subject

    def close(self):
        self.runner.close()

    def apply(self, resources):
        """Returns the snapshot."""
        type = catalogue().get(resources[self.subject]["type"])
        attributes = {n: {"get_attr": [self.subject, n]} for n in [*type.schema.attributes, "show"]}
        text = self._text(resources, attributes)
        self._up(text)
        details = self.world.stacks.output_details(self.world.name)
        objects = self.runner.leftovers() if self.runner.sandbox else self._read_from_lab()
        if self.runner.sandbox:
            # Compare the limits in the quota's attributes: a default may be stored or implied.
            objects = {kind: rows for kind, rows in objects.items() if "quota" not in kind}
        objects["attributes"] = {output.name: output.value for output in details}
        types = {definition["type"] for definition in resources.values()}
        ignored = {field for name in types for field in TABLES["ignored"].get(name, ())}
        return snapshot(objects, self.world.ids(), text, ignored)

    def subject_id(self):
        return self.world.ids()[self.subject]

    def remove_subject(self, resources):
        self._up(self._text({n: each for n, each in resources.items() if n != self.subject}, {}))

    def _text(self, resources, outputs):
        text = json.dumps(hot(resources, outputs)).replace("UNIQUE", self.unique)
        # In a small subnet, the cloud would often choose an address that the template names too.
        return re.sub(r'("(cidr|CidrBlock)": "10\.\d+\.0\.0)/24', r"\1/16", text)

    def _up(self, text):
        writes = len(self.runner.wire.writes)
        try:
            outcome = self.world.try_up(text, allow_data_loss=True)
        except (Refused, TemplateError) as error:
            assert self.runner.wire.writes[writes:] == []
            raise PlanRefused(str(error)) from error
        if not outcome.ok:
            raise RunFailed(outcome.reason)

    def _read_from_lab(self):
        """The stack's objects, taken from the replies to a drift check."""
        replies = self.runner.wire.replies = []
        self.world.drift()
        self.runner.wire.replies = None
        names = {id: name for name, id in sorted(self.world.ids().items())}
        objects = defaultdict(dict)
        for reply in replies:
            for found in _objects(json.loads(reply), depth=2):
                if name := names.get(str(found["id"])):
                    objects[name] |= found  # A project and its quota have the same ID.
        for found in objects.values():
            if "flavor" in found:
                found.pop("addresses", None)  # Nova's copy of the ports' addresses lags behind.
        return objects


def _objects(value, depth):
    if isinstance(value, dict) and "id" in value:
        yield value
    elif depth and isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _objects(each, depth - 1)


class FreshCreates:
    """The snapshot of each template after a create in an empty sandbox."""

    def __init__(self):
        self._results = {}

    def result(self, setting, resources):
        """The snapshot, or the error."""
        key = json.dumps(
            [setting.case.user, setting.case.name, setting.subject, resources], sort_keys=True
        )
        if key not in self._results:
            with closing(Stack(setting)) as stack:
                try:
                    self._results[key] = stack.apply(resources)
                except (PlanRefused, RunFailed) as error:
                    self._results[key] = error
        return self._results[key]
