"""The record of one attempt to connect, and the answer that follows from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from stoker.model.reach import Answer


class Dropped(Exception):
    """The packet certainly goes no further. The argument is the reason."""


class Undecided(Exception):
    """The model cannot tell where the packet goes next. The argument is the reason."""


@dataclass(slots=True)
class Trace:
    steps: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """The things that may drop the packet. They do not matter if something else drops it."""

    def answer(self, connect: Callable[[], object]) -> Answer:
        try:
            connect()
        except Dropped as dropped:
            return Answer(False, self.steps, str(dropped))
        except Undecided as undecided:
            return Answer(None, self.steps, str(undecided))
        return Answer(None, self.steps, self.doubts[0]) if self.doubts else Answer(True, self.steps)

    def extend(self, answer: Answer) -> None:
        """Continue with the answer for a further part of the path."""
        self.steps += answer.path
        if answer.reachable is False:
            raise Dropped(answer.reason)
        if answer.reachable is None:
            self.doubts.append(answer.reason)


def best(answers: Iterable[Answer], otherwise: str) -> Answer:
    """The first way that works, else one that may work, else the one that gets furthest."""
    failures = []
    for answer in answers:
        if answer.reachable:
            return answer
        failures.append(answer)
    return max(
        failures,
        key=lambda failure: (failure.reachable is None, len(failure.path)),
        default=Answer(False, [], otherwise),
    )
