"""Resource types: for each, a schema in `schemas/`, its cloud calls and its ordering facts."""

from functools import cache

from stoker.model.resource import TypeCatalogue
from stoker.resources.registry import Registry


@cache
def catalogue() -> TypeCatalogue:
    """Every type that this installation knows. Each type is loaded on first use."""
    return Registry()
