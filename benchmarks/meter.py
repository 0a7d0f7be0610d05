"""Measures processes from outside, through Linux's /proc."""

import os
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_SAMPLE_EVERY = 0.2


@dataclass
class Cost:
    wall: float
    cpu: float
    mib: float
    requests: int | None = None
    rows: int | None = None


def process_tree(roots):
    """These processes and all of their descendants."""
    children = defaultdict(list)
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]
            children[int(parent)].append(int(pid))
    pids = list(roots)
    for pid in pids:
        pids += children[pid]
    return pids


def cpu_seconds(roots):
    """Sum the processes' CPU clocks (see clock_getcpuclockid(3)). Ticks are too coarse."""
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in process_tree(roots))


def memory_mib(roots):
    """The proportional set size, in which a page that forked workers share counts once."""
    kib = 0
    for pid in process_tree(roots):
        with suppress(OSError, IndexError):  # The process has just exited.
            kib += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return kib / 1024


class PeakMemory(threading.Thread):
    def __init__(self, roots):
        super().__init__()
        self.mib = 0
        self._roots = roots
        self._stopped = threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self.join()

    def run(self):
        while True:
            stopped = self._stopped.wait(_SAMPLE_EVERY)
            self.mib = max(self.mib, memory_mib(self._roots))
            if stopped:
                return
