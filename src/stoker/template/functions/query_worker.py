"""A script that evaluates yaql: one line of JSON in, one out. It imports nothing of Stoker's.

The kernel ends it when an expression's time is up, even in the middle of a C call.
"""

import collections.abc
import contextlib
import functools
import json
import resource
import signal
import sys
from typing import Any


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, collections.abc.Set) else str(value)


def serve(seconds: int, memory: int, values: int, text: int) -> None:
    import yaql  # Only after collections.abc, which it uses without importing.
    from yaql.language import exceptions

    engine = yaql.YaqlFactory().create({"yaql.limitIterators": values, "yaql.memoryQuota": text})
    parse = functools.lru_cache(maxsize=1024)(engine)
    context = yaql.create_context()
    with contextlib.suppress(ValueError, OSError):  # The cap is lower already, or unsupported.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    def answer(expression: str, *data: Any) -> str:
        result = None
        statement = parse(expression)
        if data:
            result = statement.evaluate({"data": data[0]}, context.create_child_context())
        reply = json.dumps(["value", result], default=_as_json)
        return reply if len(reply) <= text else json.dumps(["text_bytes", "characters"])

    for line in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            reply = answer(*json.loads(line))
        except exceptions.YaqlParsingException as error:
            reply = json.dumps(["syntax", str(error)[:200]])
        except exceptions.CollectionTooLargeException:
            reply = json.dumps(["values", "values"])
        except exceptions.MemoryQuotaExceededException:
            reply = json.dumps(["text_bytes", "bytes for one value"])
        except MemoryError:
            reply = json.dumps(["yaql_bytes", "bytes of memory"])
        except Exception as error:  # An expression can raise anything that Python can.
            reply = json.dumps(["failed", f"{type(error).__name__}: {error}"[:200]])
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(reply, flush=True)


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
