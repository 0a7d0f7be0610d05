"""Reads the values under `parameters_from`: outputs, variables, files and Barbican secrets."""

import os
from collections.abc import Mapping
from dataclasses import replace

from stoker.cloud.secrets import read_named_secret
from stoker.cloud.settings_loader import is_configured
from stoker.model.errors import Ambiguous, CloudError, NotFound
from stoker.model.instance import Status
from stoker.model.plan import Plan
from stoker.model.stack import OutputLink, ProjectInputs, Source, Stack
from stoker.model.values import Secret, Unknown, Value
from stoker.operations.links import changing_outputs, final_outputs
from stoker.operations.project.inputs import Overrides, StackInputs, missing_output, no_output
from stoker.operations.project.workspaces import ProjectWorkspaces
from stoker.operations.sources import gather_onto, read_value_file
from stoker.project.definition import FromBarbican, FromEnv, FromFile, FromOutput
from stoker.template.issues import TemplateIssue, no_such
from stoker.template.loader import decode


async def read_source(
    workspaces: ProjectWorkspaces, name: str, overrides: Overrides, plans: Mapping[str, Plan] = {}
) -> Source:
    """`plans` are those of the stacks that would be applied first. What they change is unknown."""
    inputs = StackInputs(workspaces.project, workspaces.entry(name), overrides)
    reader = _Reader(workspaces, name, plans)
    stack = await reader.stored(name)
    stored = workspaces.base.store.instances(stack.id, scope="") if stack else []
    inputs.check_protections([instance.path for instance in stored])
    for parameter, source in inputs.to_read.items():
        try:
            if isinstance(source, FromOutput):
                inputs.set(parameter, *await reader.output(source))
            else:
                inputs.set(parameter, Secret(await reader.secret(source)))
        except TemplateIssue as issue:
            inputs.fail(parameter, issue)
    return inputs.source()


def existing_source(
    workspaces: ProjectWorkspaces, name: str, earlier: Source, overrides: Overrides
) -> Source:
    """`--existing` keeps the stored values. Only a new template needs the project file's moves."""
    source = gather_onto(earlier, overrides.template, overrides.environments, overrides.parameters)
    if overrides.template is None:
        return source
    moved = dict(workspaces.entry(name).moved)
    return replace(source, project=replace(source.project or ProjectInputs(), moved=moved))


class _Reader:
    def __init__(self, workspaces: ProjectWorkspaces, name: str, plans: Mapping[str, Plan]) -> None:
        self._workspaces = workspaces
        self._project = workspaces.project
        self._name = name
        self._own = workspaces.of(name)
        self._plans = plans

    async def secret(self, source: FromEnv | FromFile | FromBarbican) -> str:
        if isinstance(source, FromFile):
            return read_value_file(source.path)
        if isinstance(source, FromEnv):
            # A pipeline gives an empty variable for a secret that it may not see.
            if value := os.environ.get(source.variable):
                return value
            state = "empty" if value == "" else "not set"
            raise TemplateIssue(f"the variable {source.variable} is {state}", "set it, or give -P")
        cloud = await self._own.connect()
        try:
            return decode(await read_named_secret(cloud, source.secret))
        except (NotFound, Ambiguous, CloudError) as error:
            raise TemplateIssue(error.message, error.hint) from None

    async def output(self, read: FromOutput) -> tuple[Value, OutputLink]:
        store, is_listed = self._own.store, read.stack in self._project.stacks
        stack = await self.stored(read.stack)
        if stack is None and not is_listed:
            others = [other for other in self._project.stacks if other != self._name]
            raise no_such("stack", read.stack, others, "add it to this file, or create it first")
        if stack and stack.status is Status.IN_PROGRESS and self._own.lock_wait.timeout:
            # Its outputs are not final until its runner ends.
            async with self._own.lock(stack, stack.name):
                stack = store.stack(stack.id)
        link = OutputLink(stack.id if stack else "", read.stack, read.output)
        outputs, plan = final_outputs(store, stack), self._plans.get(read.stack)
        is_changing = plan is not None and read.output in changing_outputs(plan)
        if outputs is None or read.output not in outputs or is_changing:
            if is_listed and (issue := missing_output(self._project, read)):
                raise issue
            if outputs is not None and not is_listed:
                raise no_output(read, outputs)
            return Unknown(f"stack {read.stack}, output {read.output}"), link
        output, subject = outputs[read.output], f"the output {read.output} of stack {read.stack}"
        if output.get("value") is None:
            problem = f"failed: {output['error']}" if "error" in output else "is null"
            raise TemplateIssue(f"{subject} {problem}", "correct that output, or give -P")
        return output["value"], link

    async def stored(self, name: str) -> Stack | None:
        """A stack that the project file does not list must be in the reader's project."""
        entry, store = self._project.stacks.get(name), self._own.store
        cloud = await self._own.connect()
        other = entry.cloud if entry and not self._own.in_sandbox else None
        if other and other != cloud.name:
            # Reading an output needs only the state, and not the other team's credentials.
            matches = self._in_other_cloud(name)
            if len(matches) == 1 or not is_configured(other):
                return _only(matches)
        if entry:
            cloud = await self._workspaces.sign_in(entry)
        stacks = store.stacks(name=name, project_id=cloud.project_id, region=cloud.region)
        return stacks[-1] if stacks else None

    def _in_other_cloud(self, name: str) -> list[Stack]:
        entry = self._project.stacks[name]
        named = self._own.store.stacks(name=name, project_id=entry.project_id, region=entry.region)
        return [stack for stack in named if entry.project_id or stack.cloud == entry.cloud]


def _only(stacks: list[Stack]) -> Stack | None:
    if stacks[1:]:
        message = f"the state has several stacks named {stacks[0].name}"
        raise TemplateIssue(message, "give that stack a project_id and a region")
    return stacks[0] if stacks else None
