"""Times `check` against a bare YAML parse, and the refusal of templates that exceed a limit.

python -m benchmarks.templates
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

from stoker.template import check, gather
from tests.support.templates import CATALOGUE, HOT
from tests.template.test_limits import OVER_LIMIT

GIB = 1 << 30
PORT = """\
  port{0}:
    type: OS::Neutron::Port
    properties:
      network: {{get_resource: network}}
      name: {{str_replace: {{template: S-{0}, params: {{S: {{get_param: OS::stack_name}}}}}}}}
"""


def cpu_seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def check_cleanly(text):
    assert check(gather("main.yaml", read=lambda location: text.encode()), CATALOGUE) == []


def time_checks():
    for count in (10_000, 20_000, 40_000):
        text = HOT + "resources:\n  network: {type: OS::Neutron::Net}\n"
        text += "".join(map(PORT.format, range(count - 1)))
        ours, bare = (
            cpu_seconds(check_cleanly, text),
            cpu_seconds(yaml.load, text, yaml.CSafeLoader),
        )
        print(f"{count:,} resources: check {ours:.2f} s, parse {bare:.2f} s, {ours / bare:.2f}x")


def time_refusals(folder):
    itself = HOT + "resources: {a: {type: main.yaml}}"
    cases = {name: case for name, (case, _) in OVER_LIMIT.items()}
    for name, case in {**cases, "itself": itself, "binary": "\0\1\2"}.items():
        (folder / "main.yaml").write_text(case if isinstance(case, str) else json.dumps(case))
        started = time.monotonic()
        done = subprocess.run(
            [Path(sys.executable).with_name("stoker"), "check", folder / "main.yaml"],
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB)),
        )
        assert done.returncode == 1 and b"bug" not in done.stderr, done
        print(f"{name}: refused in {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    time_checks()
    with tempfile.TemporaryDirectory() as scratch:
        time_refusals(Path(scratch))
