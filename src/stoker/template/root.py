"""Opens the root frame: the root template, bound to its environments and parameters."""

from collections.abc import Callable, Sequence

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.errors import TemplateError
from stoker.model.resource import StackIdentity, TypeCatalogue
from stoker.model.stack import Source
from stoker.model.values import Unknown
from stoker.template.binding import bind
from stoker.template.context import TemplateContext
from stoker.template.environment import merge_environments
from stoker.template.frame import Frame, FrameSettings
from stoker.template.registry import ResourceRegistry, global_targets
from stoker.template.resource_count import ResourceCounter


def root_frame(context: TemplateContext, identity: StackIdentity | None) -> Frame:
    """Without an identity, as when checking, parameters that have no value are Unknown."""
    template = context.source_files.template(context.source_files.source.template)
    environment = merge_environments(context.source_files, template.parameters)
    given = environment.parameters

    def locate(name: str) -> Position | None:
        return given[name].position if name in given else None

    bound = bind(
        template,
        identity,
        {name: parameter.value for name, parameter in given.items()},
        locate,
        environment.parameter_defaults,
        context.limits,
        caller=None,
        allow_missing=identity is None
        or any(d.severity == "error" for d in environment.diagnostics),
    )
    bound.errors[:0] = context.errors_among(environment.diagnostics)
    global_types = global_targets(context.source_files.source.global_types)
    registry = ResourceRegistry(environment.rules.types, environment.rules.inside, global_types)
    counter = ResourceCounter(context, environment.parameter_defaults)
    counter.measure(template, registry)
    bound.errors += counter.cycle_errors
    settings = FrameSettings(
        context,
        registry,
        environment.parameter_defaults,
        None if identity else Unknown("the parent resource"),
    )
    return Frame(template, bound, settings).defined()


def open_root(
    source: Source,
    catalogue: TypeCatalogue,
    identity: StackIdentity,
    warn: Callable[[Diagnostic], None],
    *,
    zones: Sequence[str] = ("nova",),
) -> Frame:
    """`zones` is the result of `Fn::GetAZs`. `needs_zones` says whether the template uses it."""
    context = TemplateContext(source, catalogue, warn, list(zones))
    try:
        frame = root_frame(context, identity)
    except TemplateError as error:
        raise context.failure(error.diagnostics) from None
    if frame.errors:
        raise context.failure(frame.errors)
    return frame


def needs_zones(source: Source) -> bool:
    return any("Fn::GetAZs" in text for text in source.files.values())
