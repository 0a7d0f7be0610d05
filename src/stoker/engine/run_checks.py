"""Lets the caller of a run check values that its plan did not know."""

from stoker.engine.tree import Node, Scope


class RunChecks:
    """Each method may raise `Refused`. This class checks nothing."""

    async def before_write(self, node: Node) -> None:
        """The node's properties are now known."""

    async def after_outputs(self, root: Scope) -> None:
        """Every resource is complete, and the root's outputs are known."""
