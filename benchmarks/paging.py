"""Measures the CPU of one page of `GET /stacks`: python -m benchmarks.paging [--stacks N]."""

import argparse
import statistics
import tempfile
import time

from tests.api.service import Service
from tests.api.test_paging import add_stacks

_FEW_STACKS = 200
_ROUNDS = 50
_QUERIES = (
    "",
    "marker={middle}",
    "show_nested=true&marker={middle}",
    "sort_keys=stack_name&marker={middle}",
    "with_count=true",
)


def paging(service, stacks):
    api, stored = service.client(), 0
    for total in (_FEW_STACKS, stacks):
        add_stacks(service, api, range(stored, total))
        stored = total
        for query in _QUERIES:
            query = f"limit=20&{query}".format(middle=f"id-{total // 2}").rstrip("&")
            costs = []
            for _ in range(_ROUNDS):
                started = time.process_time()
                api.names(query)
                costs.append(time.process_time() - started)
            print(f"{total:,} stacks, {query}: {statistics.median(costs) * 1000:.2f} ms of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stacks", type=int, default=20_000)
    with tempfile.TemporaryDirectory() as folder:
        service = Service(f"sqlite:///{folder}/state.db").start()
        try:
            paging(service, parser.parse_args().stacks)
        finally:
            service.stop()


if __name__ == "__main__":
    main()
