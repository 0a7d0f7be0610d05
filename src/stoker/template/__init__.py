"""Parses, checks and evaluates templates. Only `gather` reads files, through its `read` argument.

`gather` collects files into a Source. `check` reports the issues in a Source. `open_root` binds a
Source to its parameters and returns a Frame, which evaluates resources and outputs and opens the
frames of nested stacks.
"""

from stoker.template.checking import check, refuse_if_too_large
from stoker.template.definitions import Definition
from stoker.template.describing import Outline, json_parameters, outline, read_data
from stoker.template.evaluation import Siblings
from stoker.template.frame import Frame
from stoker.template.gathering import gather
from stoker.template.limits import Limits
from stoker.template.locations import read_location
from stoker.template.parameters import Parameter
from stoker.template.resolution import Resolved
from stoker.template.root import needs_zones, open_root
from stoker.template.versions import VERSIONS, TemplateVersion

__all__ = [
    "VERSIONS",
    "Definition",
    "Frame",
    "Limits",
    "Outline",
    "Parameter",
    "Resolved",
    "Siblings",
    "TemplateVersion",
    "check",
    "gather",
    "json_parameters",
    "needs_zones",
    "open_root",
    "outline",
    "read_data",
    "read_location",
    "refuse_if_too_large",
]
