"""Mutates sample templates at random, and reports any that Stoker does not refuse cleanly.

    python tools/fuzz/templates.py [--seconds N] [--seed N] [FOLDER...]

A case fails if it raises anything but a StokerError, takes over 5 s, or is read differently from
PyYAML. Failing cases are saved, and the exit status is 1 if there are any.
"""

import argparse
import contextlib
import json
import random
import tempfile
import time
import traceback
from pathlib import Path

import yaml

from stoker.model.errors import StokerError
from stoker.model.resource import StackIdentity
from stoker.resources import catalogue
from stoker.template import VERSIONS, check, gather, open_root, outline, read_data

SAMPLES = Path(__file__).parents[2] / "tests/template/invalid"
FRAGMENTS = [
    *(bytes([byte]) for byte in b"[]{}:,-#&*!|>'\"%@?\t\n\r\0\xff "),
    *(b"&a ", b"*a", b"<<: ", b"!!int ", b"!!binary ", b"---\n", b"\xef\xbb\xbf", b"\\ud800"),
]
ODD_VALUES = [None, True, 0, -1, 1.5, 1e999, 10**30, "", "a", "a/b", "*", "main.yaml", "\ud800"]
ODD_VALUES += [[], {}, [None], [[]], [{}], {"a": None}, {"get_attr": ["a", "b"]}]
FUNCTIONS = sorted({n for v in VERSIONS for n in (*v.function_names, *v.condition_functions)})
ENVIRONMENT = b"""
parameters: {}
parameter_defaults: {name: a, sizes: {small: [2]}, size: 1}
parameter_merge_strategies: {default: deep_merge}
resource_registry:
  My::*: OS::Heat::*
  My::Part: main.yaml
  resources: {a: {hooks: [pre-create], b: {restricted_actions: update}}}
"""
CATALOGUE = catalogue()


class HeatLoader(yaml.CSafeLoader):
    """PyYAML as Heat sets it up."""


HeatLoader.add_constructor("tag:yaml.org,2002:timestamp", HeatLoader.construct_scalar)


def mutate_bytes(content, rng):
    start = rng.randrange(len(content) + 1)
    end = start + rng.choice([0, 0, 1, 8, 80])
    patch = rng.choice([b"", rng.choice(FRAGMENTS), content[start:end] * 2])
    return content[:start] + patch + content[end:]


def mutate_data(content, rng):
    data = read_data(content.decode(), "sample")
    slots, pending = [], [data]
    while pending:
        node = pending.pop()
        if isinstance(node, dict | list):
            keys = list(node if isinstance(node, dict) else range(len(node)))
            slots += [(node, key) for key in keys]
            pending += [node[key] for key in keys]
    (parent, key), (other, other_key) = rng.choice(slots), rng.choice(slots)
    odd = rng.choice([*ODD_VALUES, *[json.loads(json.dumps(other[other_key]))] * 4])
    call = {rng.choice(FUNCTIONS): rng.choice([odd, [odd, parent[key]], [parent[key], odd]])}
    parent[key] = rng.choice([odd, odd, call])
    return json.dumps(data).encode()


def mutate(content, rng):
    for _ in range(rng.randint(1, 4)):
        with contextlib.suppress(StokerError, UnicodeError, IndexError):
            content = rng.choice([mutate_bytes, *[mutate_data] * 3])(content, rng)
    return content


def compare_with_pyyaml(content):
    try:
        text = content.decode()
        ours = read_data(text, "case")
        theirs = json.loads(json.dumps(yaml.load(text, HeatLoader)))
    except (StokerError, yaml.YAMLError, ValueError, TypeError):
        return
    is_json, merges_keys = (
        text.lstrip().startswith("{"),
        "DependsOn" in text or "depends_on" in text,
    )
    assert is_json or merges_keys or json.dumps(ours) == json.dumps(theirs), "PyYAML disagrees"


def exercise(files):
    def read(location):
        if location not in files:
            raise FileNotFoundError(location)
        return files[location]

    compare_with_pyyaml(files["main.yaml"])
    try:
        source = gather("main.yaml", ["env1.yaml", "env2.yaml"], read=read)
    except StokerError:
        return
    for diagnostic in check(source, CATALOGUE):
        str(diagnostic).encode()
    with contextlib.suppress(StokerError):
        outline(source)
        open_root(source, CATALOGUE, StackIdentity(*"abcde"), str)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path, default=[SAMPLES])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    paths = sorted(p for folder in options.folders for p in folder.rglob("*") if p.is_file())
    samples = [p.read_bytes() for p in paths if p.suffix in (".yaml", ".json", ".template")]
    samples = [sample for sample in samples if len(sample) < 20_000]
    rng, failures, cases = random.Random(options.seed), set(), 0
    deadline = time.monotonic() + options.seconds
    while time.monotonic() < deadline:
        cases += 1
        files = {
            "main.yaml": mutate(rng.choice(samples), rng),
            "parts/member.yaml": (SAMPLES / "parts/member.yaml").read_bytes(),
            "env1.yaml": ENVIRONMENT,
            "env2.yaml": mutate(ENVIRONMENT, rng),
        }
        started = time.monotonic()
        try:
            exercise(files)
            assert time.monotonic() - started < 5, "too slow"
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (frame.filename, frame.lineno) not in failures:
                failures.add((frame.filename, frame.lineno))
                folder = Path(tempfile.mkdtemp(prefix="stoker-fuzz-"))
                for name in ("main.yaml", "env1.yaml", "env2.yaml"):
                    (folder / name).write_bytes(files[name])
                print(folder, "".join(traceback.format_exception(error, limit=-2)), sep="\n")
    print(f"{cases:,} cases, {len(failures)} distinct failures")
    return bool(failures)


if __name__ == "__main__":
    raise SystemExit(main())
