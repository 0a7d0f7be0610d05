"""Records the values that the cloud chose for an object, so that they do not count as drift.

Clouds differ in their defaults: one gives each subnet its own resolvers, and another turns port
security off. A cloud may also respell a value that cannot be updated, such as a provider's alias.
"""

from stoker.model.resource import Context
from stoker.model.values import Properties

_KEY = "cloud_choices"


def is_left_out(ctx: Context, name: str) -> bool:
    """An empty value counts too, because it is the default of many schemas."""
    return ctx.properties.get(name) in (None, "", [], {})


def recorded(ctx: Context) -> Properties:
    return dict(ctx.data.get(_KEY, {}))


def record(ctx: Context, values: Properties) -> None:
    """The first value stays, because a later value may be a change made by hand."""
    if values:
        ctx.data[_KEY] = values | recorded(ctx)


def defaults(ctx: Context) -> Properties:
    """The cloud's choices for the properties that the template now leaves out."""
    return {name: value for name, value in recorded(ctx).items() if is_left_out(ctx, name)}
