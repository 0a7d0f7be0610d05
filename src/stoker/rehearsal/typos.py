"""Distinguishes a typo from two names that are meant to differ, such as net1 and net2."""

import re

_MIN_LENGTH = 5


def is_typo(written: str, meant: str) -> bool:
    """Whether the names differ only in case and punctuation, or by one letter inside a word."""
    left, right = written.lower(), meant.lower()
    if _words(left) == _words(right):
        return written != meant
    start = _shared_start(left, right)
    end = _shared_start(left[start:][::-1], right[start:][::-1])
    different = sorted((left[start : len(left) - end], right[start : len(right) - end]), key=len)
    if min(len(left), len(right)) < _MIN_LENGTH or not "".join(different).isalpha():
        return False
    if len(different[0]) == 2:
        return different[0] == different[1][::-1]
    # A letter at the edge of a word is often a label, as in neta and netb.
    is_inside = left[:start][-1:].isalpha() and left[len(left) - end :][:1].isalpha()
    return len(different[1]) == 1 and is_inside


def _shared_start(left: str, right: str) -> int:
    shortest = min(len(left), len(right))
    return next((at for at in range(shortest) if left[at] != right[at]), shortest)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name)
