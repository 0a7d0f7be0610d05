"""Writes the commands that messages suggest, so that a name in them stays one argument."""

import shlex


def shell_command(start: str, *arguments: str) -> str:
    """`start` is the program and its options, already quoted. `arguments` are names or IDs."""
    separator = ["--"] if any(argument.startswith("-") for argument in arguments) else []
    return " ".join([start, *separator, *map(_quote, arguments)])


def shell_option(name: str, value: str) -> str:
    """An option and its value. A value that looks like an option is attached to the name."""
    if not value.startswith("-"):
        return f"{name} {_quote(value)}"
    return f"{name}{'=' if name.startswith('--') else ''}{_quote(value)}"


def _quote(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # A terminal is never sent control characters, so the shell has to rebuild them from escapes.
    escaped = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in "\\'" else f"\\{byte:03o}"
        for byte in word.encode(errors="backslashreplace")
    )
    return f"$'{''.join(escaped)}'"
