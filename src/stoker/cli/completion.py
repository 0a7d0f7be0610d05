"""What the shell offers for an argument. It reads the state and never asks a cloud."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click
from click.shell_completion import CompletionItem

if TYPE_CHECKING:
    from stoker.stacks import Stacks

_Completer = Callable[[click.Context, click.Parameter | None, str], list[str]]


def _offering(candidates: Callable[["Stacks", str], Iterable[str]]) -> _Completer:
    """`candidates` is given the name of the stack, if one has been typed."""

    def complete(context: click.Context, _: click.Parameter | None, typed: str) -> list[str]:
        from stoker.stacks import Stacks, StokerError

        # While an option still lacks its value, click leaves the arguments unassigned.
        name = context.params.get("name") or next(iter(context.args), "")
        try:
            return sorted({each for each in candidates(Stacks(), name) if each.startswith(typed)})
        except StokerError:
            return []

    return complete


stack_names = _offering(lambda stacks, _: (each.stack_name for each in stacks.list()))
type_names = _offering(lambda stacks, _: (each.name for each in stacks.types()))
output_names = _offering(lambda stacks, name: (each.name for each in stacks.output_details(name)))
resource_paths = _offering(
    lambda stacks, name: (each.path for each in stacks.resources(name, nested=True))
)


class TakingTypeName(click.Command):
    """Bash breaks a word at its colons, and replaces only what follows the last of them."""

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        typed = "".join([ctx.params.get("name") or "", *ctx.args, incomplete])
        if ":" not in typed or incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        kept = typed.rindex(":") + 1
        return [CompletionItem(name[kept:]) for name in type_names(ctx, None, typed)]
