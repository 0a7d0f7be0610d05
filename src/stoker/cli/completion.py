"""Shell completion for arguments. It reads the state, and calls a cloud only for its key."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click
from click.shell_completion import CompletionItem

if TYPE_CHECKING:
    from stoker.stacks import Stacks

_Completer = Callable[[click.Context, click.Parameter | None, str], list[str]]


def _completer(candidates: Callable[["Stacks", str], Iterable[str]]) -> _Completer:
    """`candidates` is given the name of the stack, if one has been typed."""

    def complete(context: click.Context, _: click.Parameter | None, typed: str) -> list[str]:
        from stoker.stacks import Stacks, StokerError

        # While an option still lacks its value, click leaves the arguments unassigned.
        name = context.params.get("name") or next(iter(context.args), "")
        try:
            return sorted({word for word in candidates(Stacks(), name) if word.startswith(typed)})
        except StokerError:
            return []

    return complete


def _stack_names(stacks: "Stacks", _: str) -> list[str]:
    from stoker.project import find_project

    project = find_project()
    return [*(stack.stack_name for stack in stacks.list()), *(project.stacks if project else ())]


stack_names = _completer(_stack_names)
type_names = _completer(lambda stacks, _: (type.name for type in stacks.types()))
output_names = _completer(lambda stacks, name: (item.name for item in stacks.output_details(name)))
revision_numbers = _completer(lambda stacks, name: (str(r.revision) for r in stacks.history(name)))
resource_paths = _completer(
    lambda stacks, name: (resource.path for resource in stacks.resources(name, nested=True))
)
reach_ends = _completer(
    lambda stacks, name: ["internet", *(one.path for one in stacks.resources(name, nested=True))]
)


class TypeNameCommand(click.Command):
    """Completes a type's name. Bash splits a word at colons, and replaces only the last part."""

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        typed = "".join([ctx.params.get("name") or "", *ctx.args, incomplete])
        if ":" not in typed or incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        kept = typed.rindex(":") + 1
        return [CompletionItem(name[kept:]) for name in type_names(ctx, None, typed)]
