"""The service keeps nothing for a deleted stack or an old token. See also `benchmarks.memory`."""

import gc
from collections import Counter

from benchmarks.memory import cycle
from tests.api.service import eventually

CYCLES = 8
NOT_COUNTED = ("stoker.sandbox.", "stoker.template.")
"""The simulated cloud, and the parsed files, whose cache has a limit."""


def live_objects():
    gc.collect()
    counts = Counter(map(type, gc.get_objects()))
    names = {kind: f"{kind.__module__}.{kind.__name__}" for kind in counts}
    return Counter(
        {
            name: counts[kind]
            for kind, name in names.items()
            if name.startswith("stoker.") and not name.startswith(NOT_COUNTED)
        }
    )


def test_no_object_stays_for_each_stack_or_token(service):
    service.start(token_cache_seconds=0)
    cycle(service.client(), 0)
    before = live_objects()
    for number in range(1, CYCLES + 1):
        cycle(service.client(), number)

    def kept():
        return [name for name, count in (live_objects() - before).items() if count >= CYCLES]

    # The last stack's thread may still be ending.
    eventually(lambda: not kept())
