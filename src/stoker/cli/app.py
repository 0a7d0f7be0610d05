"""The root command. `stoker --help` needs nothing but click and the registry."""

import gc
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from stoker.cli.registry import COMMANDS, SECTIONS

_DEBUG = "stoker.debug"


def _start_debugging(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        import logging

        context.meta[_DEBUG] = True
        logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
        # Only Stoker's logger: other libraries log passwords and tokens at this level.
        logging.getLogger("stoker").setLevel(logging.DEBUG)


def _with_debug(command: click.Command) -> click.Command:
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _with_debug(subcommand)
    elif not any(option.name == "debug" for option in command.params):
        click.option(
            "--debug",
            is_flag=True,
            expose_value=False,
            callback=_start_debugging,
            help="Log requests, and show tracebacks.",
        )(command)
    return command


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return _with_debug(import_module(f"stoker.cli.commands.{cmd_name}").command)
        if ctx.resilient_parsing:
            return None
        from difflib import get_close_matches

        guess = _SYNONYMS.get(cmd_name) or next(iter(get_close_matches(cmd_name, COMMANDS)), "")
        question = f" Did you mean {guess!r}?" if guess else ""
        raise click.UsageError(f"No such command {cmd_name!r}.{question}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [name for name in COMMANDS if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [CompletionItem(name, help=COMMANDS[name]) for name in names] + options

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            # With an unquoted `-P NAME=$PASSWORD`, click would print the words after the first.
            has_parameters = error.ctx and error.ctx.params.get("parameters")
            if has_parameters and error.message.startswith("Got unexpected extra argument"):
                message = "There are extra arguments. Quote a -P value that has spaces."
                raise click.UsageError(message, error.ctx) from None
            raise
        except (click.ClickException, click.exceptions.Exit):
            raise
        except (Exception, KeyboardInterrupt) as error:
            from stoker.cli.errors import report

            report(error, debug=ctx.meta.get(_DEBUG, False))
            ctx.exit(1)


# The names that Heat and other tools use for our commands.
_SYNONYMS = {
    **dict.fromkeys(["create", "update", "apply", "deploy"], "up"),
    **dict.fromkeys(["delete", "destroy"], "down"),
    **dict.fromkeys(["validate", "lint"], "check"),
    **dict.fromkeys(["preview", "diff"], "plan"),
    "ls": "list",
    "status": "show",
}


@click.group(
    cls=_Root,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Options follow the command: see `stoker COMMAND --help`. "
    "If you have no cloud, add --sandbox.",
)
@click.version_option(package_name="stoker", message="stoker %(version)s")
def stoker() -> None:
    """Run Heat templates on OpenStack."""


def main() -> None:
    # A stack's objects live as long as its run, so frequent garbage collection frees nothing.
    gc.set_threshold(400_000, 5, 5)
    try:
        stoker(prog_name="stoker")
    finally:
        gc.freeze()  # Skips the collection at exit too.
