"""Bring each template of a corpus up in the sandbox, forget the stack, and import the project.

python -m tools.corpus.round_trip FOLDER [--heat CLOUD] [--only TEXT]

An import passes if its plan is empty, Heat validates its template, `down` removes exactly its
objects, and its template builds an equivalent copy in the project that `down` has emptied.
"""

import argparse
import asyncio
import tempfile
from collections import Counter
from pathlib import Path

from stoker.cloud import connect
from stoker.model.clock import run_virtual
from stoker.operations import state_edits
from stoker.operations.down import prepare_down
from stoker.operations.from_cloud import prepare_import
from stoker.operations.offline import STACK
from stoker.operations.up import prepare_up
from stoker.rehearsal.simulator import AssumingSimulator
from stoker.resources import catalogue
from stoker.stacks import ImportSelection, Options, Refused, StokerError
from stoker.template import gather
from tools.corpus.entries import entries
from tools.corpus.equivalence import differences, is_implicit, snapshot

PROPERTIES = ("import", "plan", "down", "copy", "heat")


def round_trip(entry):
    """The imported source and the problems by property. None if there is nothing to import."""
    with tempfile.TemporaryDirectory() as folder:
        return run_virtual(_round_trip(entry, folder))


async def _round_trip(entry, folder):
    async with AssumingSimulator() as simulator:
        if not await _bring_up(simulator, entry):
            return None
        environment = simulator.workspace
        state_edits.forget(environment, STACK, None)
        environment.catalogue = catalogue()
        cloud = await environment.connect()
        selection, writes = (
            ImportSelection(project=cloud.project_id),
            environment.sandbox.requests.writes,
        )
        try:
            async with prepare_import(environment, "imported", selection, folder) as pending:
                imported = await pending.apply()
        except StokerError as error:
            is_empty = isinstance(error, Refused) and "nothing to import" in error.message
            return None if is_empty else (None, {"import": [str(error)]})
        source = gather(imported.template, [imported.environment])
        problems = {"import": [] if environment.sandbox.requests.writes == writes else ["it wrote"]}
        return source, problems | await check_import(environment, imported, source)


async def _bring_up(simulator, entry):
    try:
        return (await simulator.up(entry.source())).outcome.ok
    except StokerError:
        return False


async def check_import(workspace, imported, source, elsewhere=None):
    """The problems by property. `elsewhere` is the workspace of an empty project for the copy."""
    cloud = await workspace.connect()
    before = await snapshot(cloud)
    async with prepare_up(workspace, imported.stack, source, Options()) as pending:
        plan = pending.plan
    problems = {"plan": [f"{c.action} {c.resource}: {c.properties}" for c in plan.changes]}
    problems["plan"] += [f"drift of {d.resource}: {d.properties or d.state}" for d in plan.drift]
    problems["down"] = await _run(prepare_down(workspace, imported.stack, foresee=True))
    ids, after = {resource.id for resource in imported.resources}, await snapshot(cloud)
    for id, item in before.items():
        if id in ids and id in after:
            problems["down"].append(f"{item} is left")
        elif id not in ids and id not in after and not is_implicit(item):
            problems["down"].append(f"{item} is deleted, and was not imported")
    elsewhere = elsewhere or workspace
    problems["copy"] = await _run(prepare_up(elsewhere, "copy", source, Options()))
    if not problems["copy"]:
        problems["copy"] = differences(before, await snapshot(await elsewhere.connect()), "copy")
    return problems


async def _run(preparing):
    try:
        async with preparing as pending:
            outcome = await pending.apply(allow_data_loss=True)
    except StokerError as error:
        return [str(error)]
    return [f"{failure.resource}: {failure.message}" for failure in outcome.failures]


async def heat_problems(cloud, source):
    """Why the cloud's Heat refuses the template, if it does."""
    body = {"template": source.files[source.template]}
    body["environment"] = source.files[source.environments[0]]
    try:
        await cloud.request("orchestration", "POST", "/validate", json=body)
    except StokerError as error:
        return [error.message]
    return []


async def _ask_heat(name, source):
    async with await connect(name) as cloud:
        return await heat_problems(cloud, source)


def measure(corpus, heat=None):
    """By path, the problems of each template that leaves something to import."""
    for entry in corpus:
        if result := round_trip(entry):
            source, problems = result
            if heat and source:
                problems["heat"] = asyncio.run(_ask_heat(heat, source))
            yield entry.path, {name: found for name, found in problems.items() if found}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--heat", metavar="CLOUD", help="the cloud whose Heat validates")
    parser.add_argument("--only", nargs="*", default=[""], help="parts of paths")
    options = parser.parse_args()
    corpus = [
        entry
        for entry in entries(options.folder)
        if entry.is_measured and any(text in entry.path for text in options.only)
    ]
    counts = Counter()
    for path, problems in measure(corpus, options.heat):
        counts.update(["imported", *problems, *["passed"] * (not problems)])
        if problems:
            lines = (f"{name}: {line}" for name, found in problems.items() for line in found[:3])
            print(path, *lines, sep="\n    ", flush=True)
    print(f"{counts['passed']} of {counts['imported']} pass, from {len(corpus)} templates.")
    print("Failures:", ", ".join(f"{name} {counts[name]}" for name in PROPERTIES))


if __name__ == "__main__":
    main()
