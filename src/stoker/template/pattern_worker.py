"""A script that matches patterns. It reads and writes lines of JSON, and does not import Stoker.

Only `re` interprets every pattern as Heat does, and `re` has no time limit.
"""

import contextlib
import json
import re
import resource
import signal
import sys

_MEMORY = 1024 * 1024 * 1024


def serve(seconds: int) -> None:
    with contextlib.suppress(ValueError, OSError):  # The limit is already lower, or unsupported.
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    for line in sys.stdin:
        pattern, text = json.loads(line)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            match = re.match(pattern, text)
        except MemoryError:  # Endless backtracking, which is reported as a timeout.
            signal.raise_signal(signal.SIGPROF)
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(json.dumps(match is not None and match.end() == len(text)), flush=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
