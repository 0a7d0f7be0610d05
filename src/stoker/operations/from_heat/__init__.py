"""`import --from-heat`: record a live Heat stack as Stoker's own."""

from stoker.operations.from_heat.importing import import_stack

__all__ = ["import_stack"]
