"""`import --from-cloud` and `--from-tofu`: turns existing objects into a template and a stack.

`project` lists the objects, `exclusions` and `selection` choose among them, `describing` makes a
draft of each resource, `references` links the drafts, and `importing` adopts the result. Nothing
here writes to the cloud.
"""

from stoker.operations.from_cloud.importing import prepare_import

__all__ = ["prepare_import"]
