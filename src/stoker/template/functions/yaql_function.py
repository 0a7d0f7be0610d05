"""The `yaql` function. The library has no time limit, so it runs in a separate process."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

from stoker.model.values import Value, is_known, reveal, select
from stoker.template.document import Mark
from stoker.template.evaluation import Evaluation
from stoker.template.functions import yaql_worker
from stoker.template.functions.arguments import named, pure, text, wholly_known
from stoker.template.issues import TemplateIssue
from stoker.template.limits import Limits
from stoker.template.subprocess_worker import SubprocessWorker

_LONGEST_CACHED_REQUEST = 64 * 1024
_UNREPEATABLE = re.compile(r"\b(now|random|localtz|call)\b")

_worker = SubprocessWorker(
    Path(yaql_worker.__file__),
    "evaluates expressions",
    "check that the yaql package is installed, and STOKER_MAX_YAQL_BYTES",
)
_ask_cached = functools.lru_cache(maxsize=1024)(_worker.ask)


def yaql(arguments: Value, evaluation: Evaluation, mark: Mark) -> Value:
    if _UNREPEATABLE.search(str(reveal(select(arguments, ["expression"])))):
        evaluation.bindings.used.is_complete = False
    return pure(_evaluate)(arguments, evaluation, mark)


def _evaluate(arguments: Value, limits: Limits) -> Value:
    given = named(
        arguments, "{expression: TEXT, data: VALUE}", ("expression",), ("expression", "data")
    )
    expression, data = text(given["expression"], "the expression"), given.get("data", {})
    # With no data yet, the expression is only parsed.
    request = yaql_worker.encode([expression, data] if is_known(data) else [expression])
    ask = _ask_cached if len(request) < _LONGEST_CACHED_REQUEST else _worker.ask
    result = ask_within_limits(ask, request, limits)
    wholly_known(data)
    return result


def check_syntax(expression: str) -> None:
    """Raises `TemplateIssue` if the expression cannot be parsed."""
    ask_within_limits(_ask_cached, yaql_worker.encode([expression]), Limits.current())


def ask_within_limits(
    ask: Callable[[str, tuple[int, ...]], bytes], request: str, limits: Limits
) -> Value:
    """Send a request to a script that runs `yaql_worker.serve`. Raises `TemplateIssue`."""
    line = ask(request, (limits.yaql_seconds, limits.yaql_bytes, limits.values, limits.text_bytes))
    if not line:
        raise limits.exceeded("yaql_seconds", "the expression ran for more than {} s")
    outcome, result = yaql_worker.decode(line)
    if outcome == "syntax":
        raise TemplateIssue(
            "the expression cannot be read", "correct it", detail=result, certain=True
        )
    if outcome == "failed":
        raise TemplateIssue("the expression failed", "check it against its data", detail=result)
    if outcome != "value":
        raise limits.exceeded(outcome, f"the expression needs more than {{}} {result}")
    return result
