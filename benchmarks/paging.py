"""Measures the CPU of one page of `GET /stacks`: python -m benchmarks.paging [--stacks N]."""

import argparse
import statistics
import tempfile
import time

from tests.api.service import Service
from tests.api.test_paging import add_stacks

_FEW_STACKS = 200
_ROUNDS = 200


def paging(service, stacks):
    api, stored = service.client(), 0
    for total in (_FEW_STACKS, stacks):
        add_stacks(service, api, range(stored, total))
        stored = total
        for query in ("limit=20", f"limit=20&marker=id-{total // 2}"):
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
