"""Chooses the lines of a console log that explain a failure, and makes them safe to show."""

import re
from collections.abc import Collection, Iterator

from stoker.guests.keys import TOKEN_PREFIX
from stoker.model.scrub import is_distinctive, scrub
from stoker.model.values import MASK

LINES_READ = 500
_LAST_LINES = 15
_EARLIER_ERRORS = 8
_LONGEST_LINE = 300
_MOST_CHARACTERS_READ = 200_000
_GAP = "..."

# A guest chooses the text, so no pattern here may take more than linear time.
# Nova removes the escape character, and leaves the rest of a colour code.
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\[[0-9;]+m")
_ERROR = re.compile(
    r"error|fail|warn|fatal|traceback|panic|denied|refused|unreachable|timed out|not found"
    r"|no such|no space|out of memory|could not|couldn't|cannot|unable|not executable|curl: \(",
    re.IGNORECASE,
)
# Every boot, and every run of the agent, ends with these lines, whatever went wrong before them.
_ROUTINE = re.compile(
    r"^\W*$|ci-info: [+|]|\[ +OK +\]|^ +(Starting|Mounting) | login: *$"
    r"|SSH HOST KEY|(^|[: ])(ssh-|ecdsa-sha2-)\S{1,64} AAAA| SHA256:\S{43}|#{20}"
    r"|% Total +% Received|Dload +Upload|--:--:--"
    r"|dib-run-parts |local-data not found|\(os-refresh-config\) \[INFO\]"
)
_SECRET_BLOCKS = (
    re.compile(r"(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?=-----END |\Z)", re.DOTALL),
    re.compile(
        r"(Set the following 'random' passwords\s*\n)(?:[^\n]{0,300}\S:\S{1,256} *(?:\n|\Z))+"
    ),
)
# Each pattern's group is the text before a secret.
_SECRET_VALUES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(\?)[\w%.-]{1,64}=[^\s'\"]*",
        r"(://)[^\s/@'\"]{1,256}(?=@)",
        r"(authorization['\"]?: *['\"]?)[^'\"\n]+",
        r"((?:pass(?:word|wd|phrase)|secret|token|signature|_sig|[_-]key|key_?id)[\w-]{0,20}"
        r"\\?['\"]? *[=:] *)(?:\\?\"[^\"\n]*\"|'[^'\n]*'|[^\s'\"]+)",
        r"(--[\w-]{0,20}(?:password|secret|token|key) +)\S+",
        r"((?:\s-u|--user)[ =]*['\"]?[^\s:'\"]{1,64}:)[^\s'\"]+",
        r"((?:signature|_sig)%3D)[^\s'\"]+",
        rf"(\b){TOKEN_PREFIX}[0-9a-f]{{16,}}",
        r"(\b)gAAAAA[\w=-]{16,}",
    )
)


def excerpt(log: str, secrets: Collection[str]) -> list[str]:
    """The last lines that are not routine, after the last errors that came before them."""
    lines = [line for line in _masked_lines(log, secrets) if not _ROUTINE.search(line)]
    start = max(len(lines) - _LAST_LINES, 0)
    errors = [number for number in range(start) if _ERROR.search(lines[number])]
    shown, previous = [], None
    for number in [*errors[-_EARLIER_ERRORS:], *range(start, len(lines))]:
        if previous not in (None, number - 1):
            shown.append(_GAP)
        line, previous = lines[number], number
        shown.append(line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + _GAP)
    return shown


def shows_an_error(lines: Collection[str]) -> bool:
    return any(map(_ERROR.search, lines))


def _masked_lines(log: str, secrets: Collection[str]) -> Iterator[str]:
    """Lines are masked before they are shortened, since the start of a secret would not match."""
    spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
    if len(log) > _MOST_CHARACTERS_READ:
        log = log[-_MOST_CHARACTERS_READ:].partition("\n")[2]
    # Secrets are masked twice, because a secret may hold a colour code or be split by one.
    text = scrub(re.sub(r"\r\n?", "\n", log), spellings)
    text = _ESCAPE_SEQUENCE.sub("", text).replace("\t", "    ")
    text = scrub("".join(char for char in text if char.isprintable() or char == "\n"), spellings)
    text = text.replace("\\n", "\n")  # heat-config quotes a script's whole log on one line.
    for pattern in _SECRET_BLOCKS:
        text = pattern.sub(rf"\1{MASK}\n", text)
    for pattern in _SECRET_VALUES:
        text = pattern.sub(rf"\1{MASK}", text)
    return (line.rstrip() for line in text.split("\n"))


def _spellings(secret: str) -> set[str]:
    """A log puts a prefix on each line of a secret, and Nova replaces each byte beyond ASCII."""
    parts = {secret, *filter(is_distinctive, map(str.strip, secret.splitlines()))}
    return parts | {part.encode(errors="replace").decode("ascii", "replace") for part in parts}
