"""Rehearses a change on a copy of a live project.

There are two phases. The first reads the state and the cloud, through a transport that refuses
writes. The second runs on a thread of its own, with only the copy, and its only transport is the
sandbox. Both the sandbox and its state are in memory.
"""

import asyncio

from stoker.cloud import stack_marks
from stoker.model.clock import now, run_virtual
from stoker.model.diagnostics import Diagnostic
from stoker.model.instance import Status
from stoker.model.rehearsal import ChangeRehearsal
from stoker.model.stack import Source
from stoker.operations.pending import Options
from stoker.operations.stack_marks import second_copy_error
from stoker.operations.workspace import Workspace
from stoker.rehearsal.change import rehearse_change
from stoker.rehearsal.findings import diagnostics_of
from stoker.rehearsal.live.copy_simulator import CopySimulator, LiveCopy
from stoker.rehearsal.live.project_copy import read_project_copy
from stoker.rehearsal.live.state_copy import StateCopy
from stoker.resources import catalogue
from stoker.template import check


async def rehearse_live(
    workspace: Workspace, name: str, source: Source, options: Options
) -> ChangeRehearsal:
    result = ChangeRehearsal(name)
    if errors := [found for found in check(source, catalogue()) if found.severity == "error"]:
        result.diagnostics = errors
        return result
    with workspace.read_only_state(), (await workspace.connect()).read_only() as cloud:
        state = StateCopy.read(workspace, cloud, name, source)
        # The copy has no marks, so only the real cloud can tell that the name is taken.
        if state.stack is None and (marks := await stack_marks.find(cloud, name)):
            result.diagnostics = diagnostics_of(second_copy_error(marks[0]))
            return result
        project = await read_project_copy(cloud, state.instances)
    if state.stack and state.stack.status is Status.IN_PROGRESS:
        message = "a run on this stack has not ended, so the copy may be out of date"
        advice = "if it is still in progress, rehearse again when it has ended"
        result.diagnostics.append(Diagnostic("warning", message, suggestion=advice))
    copy, start = LiveCopy(name, project, state, workspace.guest_urls, workspace.rules), now()
    await asyncio.to_thread(lambda: run_virtual(_run(copy, source, options, result), start=start))
    return result


async def _run(copy: LiveCopy, source: Source, options: Options, result: ChangeRehearsal) -> None:
    async with await CopySimulator.of(copy) as simulator:
        await rehearse_change(simulator, simulator.redactor.record(source), options, result)
        result.copied, result.not_copied = copy.project.count, copy.project.not_copied
        result.assumed = simulator.assumed
        if result.change:
            result.not_rehearsed = simulator.not_rehearsed(result.change.plan)
