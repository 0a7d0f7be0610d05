"""Resource types: for each, a schema in `schemas/`, its cloud calls and its ordering facts."""

from functools import cache

from stoker.model.resource import Catalogue
from stoker.resources.registry import Registry


@cache
def catalogue() -> Catalogue:
    """Every type that this installation knows. Nothing is loaded until it is asked for."""
    return Registry()
