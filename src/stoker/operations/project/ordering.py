"""Runs one piece of work for each stack: after the stacks that it needs, and otherwise at once."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence

from stoker.model.errors import StokerError
from stoker.operations.project.results import StackResult

_MAX_AT_ONCE = 8


async def run_in_order(
    needs: Mapping[str, Sequence[str]],
    work: Callable[[StackResult], Awaitable[None]],
    stop: asyncio.Event | None = None,
) -> list[StackResult]:
    """`work` fills in the result. A stack that fails stops only the stacks that need it."""
    results = {name: StackResult(name) for name in needs}
    finished = {name: asyncio.Event() for name in needs}
    slots = asyncio.Semaphore(_MAX_AT_ONCE)

    async def run(name: str) -> None:
        result = results[name]
        try:
            for needed in needs[name]:
                await finished[needed].wait()
            async with slots:
                if failed := [needed for needed in needs[name] if not results[needed].ok]:
                    result.skipped = f"{' and '.join(failed)} did not succeed"
                elif stop and stop.is_set():
                    result.skipped = "the run was stopped"
                else:
                    await work(result)
        except StokerError as error:
            result.error = error
        except BaseException:
            result.skipped = "it met an unexpected error"
            raise
        finally:
            finished[name].set()

    # An unexpected error is raised only after the other stacks have finished their runs.
    for raised in await asyncio.gather(*map(run, needs), return_exceptions=True):
        if raised:
            raise raised
    return list(results.values())
