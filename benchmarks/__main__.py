"""Runs Stoker, Heat and OpenTofu side by side, and prints medians and ratios as Markdown.

    python -m benchmarks                         every suite
    python -m benchmarks engine cloud=cloud:3    chosen suites, with default or given workloads

`engine`, `cloud` and `refresh` need the lab, and the first two its Heat. Nothing else may use them.
"""

import argparse
import os
import statistics
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks import commands, critical_path, lab, services
from benchmarks.meter import memory_mib

REVISIONS = {"create": "1", "unchanged": "1", "one change": "2"}
COLUMNS = {"wall": "Wall s", "cpu": "CPU s", "mib": "MiB", "requests": "Requests", "rows": "Rows"}
SUITES = {
    # The workloads, with the rounds of each.
    "engine": {"chain:50": 5, "chain:200": 3, "nested:5": 5, "wide:10": 5, "wide:50": 1},
    "cloud": {"cloud:10": 2},
    "refresh": {"cloud:10": 1},
    "command": {"wide:1000": 5},
    "scale": {"group:550": 3, "group:5500": 3},
    "sandbox": {"fleet:500": 1},
    "start": {"--help": 5, "list": 5},
}
_COMMANDS = (commands.StokerCommand, commands.Tofu)


class Tools(ExitStack):
    """Starts each tool on first use, and stops all tools when the run ends."""

    @cached_property
    def scratch(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory()))

    @cached_property
    def auth(self):
        return self.enter_context(lab.project())

    @cached_property
    def services(self):
        both = [
            self.enter_context(services.stoker(self.auth, self.scratch)),
            services.heat(self.auth),
        ]
        for service in both:
            run_lifecycle(service, "chain:2")  # Warm up, so that imports are not measured.
        return both

    def for_suite(self, suite):
        match suite:
            case "engine" | "cloud":
                return self.services
            case "refresh":
                return [tool(self.scratch, self.auth) for tool in _COMMANDS]
            case "command":
                return [tool(self.scratch) for tool in _COMMANDS]
        return [commands.StokerCommand(self.scratch)]


def run_lifecycle(tool, workload):
    """The cost of each step in the lifecycle of one stack."""
    tool.prepare(workload)
    try:
        costs = {step: tool.up(revision) for step, revision in REVISIONS.items()}
    finally:
        deletion = tool.down()
    return {**costs, "delete": deletion}


def compare(tools, workload, rounds):
    costs = defaultdict(lambda: defaultdict(list))
    for number in range(rounds):
        first = number % len(tools)
        for tool in tools[first:] + tools[:first]:
            for step, cost in run_lifecycle(tool, workload).items():
                costs[step][tool.name].append(cost)
    print(f"\n`{workload}`, rounds: {rounds}. In brackets, the multiple of Stoker's figure.\n")
    print_row("Step", "Tool", *COLUMNS.values())
    print_row(*["---"] * (2 + len(COLUMNS)))
    for step, by_tool in costs.items():
        ours = medians(by_tool["Stoker"])
        for name, samples in by_tool.items():
            bases = [None] * len(ours) if name == "Stoker" else ours
            print_row(step, name, *map(cell, medians(samples), bases))


def medians(costs):
    columns = ([getattr(cost, column) for cost in costs] for column in COLUMNS)
    return [None if None in values else statistics.median(values) for values in columns]


def cell(value, ours):
    if value is None:
        return ""
    text = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{text} ({value / ours:.1f})" if ours else text


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def against_critical_path(workload):
    size = int(workload.split(":")[1])
    baselines = critical_path.critical_paths(size)
    runs = critical_path.create_and_delete(size) | critical_path.rolling_update(size)
    print(f"\n`{workload}`, in virtual seconds.\n")
    print_row("Step", "Stoker", "Critical path", "Ratio", "Requests")
    print_row(*["---"] * 5)
    for step, baseline in baselines.items():
        seconds, requests = runs[step]
        ratio = f"{seconds / baseline:.2f}"
        print_row(step, f"{seconds:.1f}", f"{baseline:.1f}", ratio, f"{len(requests):,}")


def against_imports(command, rounds, folder):
    bare = "import click" if command == "--help" else "import click, sqlalchemy"
    both = [("-m", "stoker", command), ("-c", bare)]
    walls = [[commands.time_python(folder, *args).wall for args in both] for _ in range(rounds)]
    ours, baseline = map(statistics.median, zip(*walls, strict=True))
    print(f"\n`stoker {command}`: {ours:.3f} s, which is {ours / baseline:.2f} times `{bare}`.")


def suite(text):
    name, _, chosen = text.partition("=")
    if name not in SUITES:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(SUITES)}")
    return name, dict.fromkeys(chosen.split(","), 1) if chosen else SUITES[name]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="*", type=suite, help=", ".join(SUITES))
    parser.add_argument("--rounds", type=int, help="for every workload, instead of the default")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed Stoker has its bytecode.
    with Tools() as tools:
        for name, chosen in options.suites or SUITES.items():
            for workload, rounds in chosen.items():
                if name == "sandbox":
                    against_critical_path(workload)
                elif name == "start":
                    against_imports(workload, options.rounds or rounds, tools.scratch)
                else:
                    compare(tools.for_suite(name), workload, options.rounds or rounds)
        if "services" in vars(tools):
            ours, heats = (memory_mib(service.processes) for service in tools.services)
            print(
                f"\nIdle afterwards, in MiB: Stoker {cell(ours, None)}, Heat {cell(heats, ours)}."
            )


if __name__ == "__main__":
    main()
