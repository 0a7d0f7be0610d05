"""Text to checked template. Nothing here reads a file, except through the reader handed in.

`gather` collects files into a Source. `check` reports a Source's mistakes. `open_root` binds it to
its parameters as a Frame, which evaluates resources and outputs and opens the frames inside it.
"""

from stoker.template.definitions import Definition
from stoker.template.evaluation import Siblings
from stoker.template.frame import Frame, needs_zones, open_root
from stoker.template.gathering import gather
from stoker.template.limits import Limits
from stoker.template.locations import read_location
from stoker.template.resolution import Resolved

__all__ = [
    "Definition",
    "Frame",
    "Limits",
    "Resolved",
    "Siblings",
    "gather",
    "needs_zones",
    "open_root",
    "read_location",
]
