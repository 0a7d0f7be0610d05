"""The `yaql` function. The library has no limit on time, so it runs in a process of its own.

That process starts at the first expression, serves every later one, and ends with ours.
"""

import atexit
import functools
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from stoker.model.values import Value, is_known
from stoker.template.functions.arguments import named, text, wholly_known
from stoker.template.limits import Limits
from stoker.template.mistakes import Mistake

_SCRIPT = Path(__file__).with_name("query_worker.py")
_LONGEST_REMEMBERED = 64 * 1024


class _Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._started_for: tuple[int, Limits] | None = None
        atexit.register(self._stop)

    def ask(self, request: str, limits: Limits) -> bytes:
        """One line of JSON, or nothing if the expression's time ran out."""
        with self._lock:
            process = self._running(limits)
            assert process.stdin and process.stdout
            reply = b""
            try:
                process.stdin.write(request.encode() + b"\n")
                process.stdin.flush()
                reply = process.stdout.readline()
                if not reply and process.wait() >= 0:
                    raise BrokenPipeError
            except BrokenPipeError:
                raise Mistake(
                    "the process that evaluates expressions stopped",
                    "check that the yaql package is installed, and STOKER_MAX_YAQL_BYTES",
                ) from None
            finally:
                if not reply:
                    self._stop()
            return reply

    def _running(self, limits: Limits) -> subprocess.Popen[bytes]:
        wanted = (os.getpid(), limits)
        if not self._process or self._started_for != wanted or self._process.poll() is not None:
            self._stop()
            bounds = (limits.yaql_seconds, limits.yaql_bytes, limits.values, limits.text_bytes)
            self._process = subprocess.Popen(
                [sys.executable, "-P", _SCRIPT, *map(str, bounds)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the run, which stops in its own time.
            )
            self._started_for = wanted
        return self._process

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process and self._started_for and self._started_for[0] == os.getpid():
            process.kill()
            process.communicate()


_worker = _Worker()
_remembered = functools.lru_cache(maxsize=1024)(_worker.ask)


def yaql(arguments: Value, limits: Limits) -> Value:
    given = named(
        arguments, "{expression: TEXT, data: VALUE}", ("expression",), ("expression", "data")
    )
    expression, data = text(given["expression"], "the expression"), given.get("data", {})
    # With no data yet, the expression is only parsed.
    request = json.dumps([expression, data] if is_known(data) else [expression])
    line = (_remembered if len(request) < _LONGEST_REMEMBERED else _worker.ask)(request, limits)
    if not line:
        raise limits.exceeded("yaql_seconds", "the expression ran for more than {} s")
    outcome, result = json.loads(line)
    if outcome == "syntax":
        raise Mistake("the expression cannot be read", "correct it", detail=result, certain=True)
    if outcome == "failed":
        raise Mistake("the expression failed", "check it against its data", detail=result)
    if outcome != "value":
        raise limits.exceeded(outcome, f"the expression needs more than {{}} {result}")
    wholly_known(data)
    return result
