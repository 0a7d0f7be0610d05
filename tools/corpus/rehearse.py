"""Rehearse the templates of a corpus, and print the causes of each failure and any drift.

python -m tools.corpus.rehearse FOLDER [--others] [--faults N] [--only TEXT]
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from stoker.stacks import Rehearsal, Stacks, TemplateError
from tools.corpus.entries import Entry, entries


def rehearse(entry: Entry, faults: int = 0) -> Rehearsal:
    try:
        return Stacks().rehearse(entry.source(), faults=faults)
    except TemplateError as error:
        return Rehearsal(diagnostics=error.diagnostics)


def causes(rehearsal: Rehearsal) -> Iterator[str]:
    for diagnostic in rehearsal.diagnostics:
        if diagnostic.severity == "error":
            yield f"template: {diagnostic.resource or ''}: {diagnostic.message}"
    for trial in rehearsal.takes:
        under = f" under schedule {trial.schedule}" if trial.schedule else ""
        for verb, outcome in (("up", trial.up), ("down", trial.down)):
            yield from (f"{verb}{under}: {e.resource}: {e.message}" for e in outcome.failures)
        yield from (f"left{under}: {e.kind} {e.name}" for e in trial.leftovers if not e.kept_by)


def drift(rehearsal: Rehearsal) -> list[str]:
    """A stack that was just created should have none."""
    return [
        f"drift: {each.resource}: {each.properties or each.state}"
        for trial in rehearsal.takes
        for each in trial.drift
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--others", action="store_true", help="only the unmeasured templates")
    parser.add_argument("--faults", type=int, default=0, help="fault schedules per template")
    parser.add_argument("--only", nargs="*", default=[""], help="parts of paths")
    options = parser.parse_args()
    chosen = [
        entry
        for entry in entries(options.folder)
        if entry.is_measured != options.others and any(text in entry.path for text in options.only)
    ]
    passed = drifted = 0
    for entry in chosen:
        rehearsal = rehearse(entry, options.faults)
        passed += rehearsal.ok
        drifted += bool(drift(rehearsal))
        if not rehearsal.ok or drift(rehearsal):
            problems = [*causes(rehearsal), *drift(rehearsal)]
            print(entry.path, *problems[:3], sep="\n    ", flush=True)
    print(f"{passed} of {len(chosen)} rehearse, in {time.process_time():.0f} s of CPU.")
    print(f"{drifted} show drift once created.")


if __name__ == "__main__":
    main()
