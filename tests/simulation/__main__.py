"""Run many seeds, or print the trace of one seed."""

import argparse
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.simulation.harness import SCENARIOS, simulate


def failure_of(scenario, seed):
    try:
        simulate(seed, scenario=scenario)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"seed {seed}: {frame.name}:{frame.lineno}: {type(error).__name__}: {error}"[:400]
    return None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--scenario", choices=SCENARIOS, default="single")
    parser.add_argument("--seeds", type=int, default=1000, help="how many to run")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="processes (default: one for each core)")
    parser.add_argument(
        "--trace", type=int, metavar="SEED", help="print everything that one seed does"
    )
    args = parser.parse_args()
    if args.trace is not None:
        simulate(args.trace, print, args.scenario)
        return 0
    failed = 0
    with ProcessPoolExecutor(args.jobs) as pool:
        seeds = range(args.first, args.first + args.seeds)
        for failure in filter(
            None, pool.map(partial(failure_of, args.scenario), seeds, chunksize=10)
        ):
            print(failure, flush=True)
            failed += 1
    print(f"{args.seeds - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
