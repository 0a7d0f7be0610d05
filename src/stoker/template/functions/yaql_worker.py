"""A script that evaluates yaql. It reads and writes lines of JSON, and does not import Stoker.

The kernel kills the process when an expression runs out of time, even during a C call.
"""

import collections.abc
import contextlib
import functools
import json
import resource
import signal
import sys
from collections.abc import Callable
from typing import Any


def encode(value: object) -> str:
    """JSON in which a map is a list of pairs, so that a key can be a number."""
    return json.dumps(_with_pairs(value), default=str)


def decode(line: str | bytes) -> Any:
    return json.loads(line, object_hook=lambda encoded: dict(encoded[""]))


def _with_pairs(value: object) -> object:
    if isinstance(value, dict):
        if not all(isinstance(key, str | int | float | None) for key in value):
            raise TypeError("a key must be a string, a number, a boolean or null")
        return {"": [(key, _with_pairs(item)) for key, item in value.items()]}
    if isinstance(value, list | tuple | collections.abc.Set):
        return [_with_pairs(item) for item in value]
    return value


class Interpreter:
    def __init__(self, seconds: int, values: int, text: int) -> None:
        import yaql  # Must follow collections.abc, which yaql uses without importing.

        options = {"yaql.limitIterators": values, "yaql.memoryQuota": text}
        self.parse = functools.lru_cache(maxsize=1024)(yaql.YaqlFactory().create(options))
        self.context = yaql.create_context()
        self._seconds = seconds

    def restart_timer(self) -> None:
        signal.setitimer(signal.ITIMER_PROF, self._seconds)


def _evaluate(interpreter: Interpreter, expression: str, *data: Any) -> Any:
    """Without data, the expression is only parsed."""
    statement = interpreter.parse(expression)
    if not data:
        return None
    return statement.evaluate({"data": data[0]}, interpreter.context.create_child_context())


def serve(answer: Callable[..., Any], seconds: int, memory: int, values: int, text: int) -> None:
    """Call `answer` with an interpreter and the items of each request."""
    interpreter = Interpreter(seconds, values, text)
    from yaql.language import exceptions

    with contextlib.suppress(ValueError, OSError):  # The limit is already lower, or unsupported.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    for line in sys.stdin:
        interpreter.restart_timer()
        try:
            reply = encode(["value", answer(interpreter, *decode(line))])
            if len(reply) > text:
                reply = json.dumps(["text_bytes", "characters"])
        except exceptions.YaqlParsingException as error:
            reply = json.dumps(["syntax", str(error)[:200]])
        except exceptions.CollectionTooLargeException:
            reply = json.dumps(["values", "values"])
        except exceptions.MemoryQuotaExceededException:
            reply = json.dumps(["text_bytes", "bytes for one value"])
        except MemoryError:
            reply = json.dumps(["yaql_bytes", "bytes of memory"])
        except Exception as error:  # An expression can raise any exception.
            reply = json.dumps(["failed", f"{type(error).__name__}: {error}"[:200]])
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(reply, flush=True)


if __name__ == "__main__":
    serve(_evaluate, *map(int, sys.argv[1:]))
