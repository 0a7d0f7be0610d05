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


def serve(seconds: int, memory: int, values: int, text: int) -> None:
    import yaql  # Must follow collections.abc, which yaql uses without importing.
    from yaql.language import exceptions

    engine = yaql.YaqlFactory().create({"yaql.limitIterators": values, "yaql.memoryQuota": text})
    parse = functools.lru_cache(maxsize=1024)(engine)
    context = yaql.create_context()
    with contextlib.suppress(ValueError, OSError):  # The limit is already lower, or unsupported.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    def answer(expression: str, *data: Any) -> str:
        result = None
        statement = parse(expression)
        if data:
            result = statement.evaluate({"data": data[0]}, context.create_child_context())
        reply = encode(["value", result])
        return reply if len(reply) <= text else json.dumps(["text_bytes", "characters"])

    for line in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            reply = answer(*decode(line))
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
    serve(*map(int, sys.argv[1:]))
