"""Snapshots of a sandbox that are equal whenever two runs did the same to their clouds.

An ID becomes a label such as `network:demo-net#2`, the second network ever seen with that name.
So references between objects are compared, and a replacement differs from an update.
"""

import json
import re
from collections import Counter

_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[.\dZ]*")
_NAME_SUFFIX = re.compile(r"-[a-z0-9]{12}\b")
_MAC_ADDRESS = re.compile(r"fa:16:3e(:[0-9a-f]{2}){3}")
_MARK = "stoker-stack-mark"


class CloudHistory:
    def __init__(self, sandbox):
        self.snapshots = []
        self._sandbox = sandbox
        self._labels = {}
        self._seen = Counter()

    def record(self):
        """Trusts are left out, because only the service needs them."""
        objects, everything = self._sandbox.inventory(), self._sandbox.inventory(with_seed=True)
        objects.pop("trust", None)
        if marks := [image for image in everything["image"] if image["name"] == _MARK]:
            objects["mark"] = marks
        self._label_new_objects(everything)
        self.snapshots.append(
            {
                self._labels[row["id"]]: self._normalised(row)
                for rows in objects.values()
                for row in rows
            }
        )
        return self.snapshots[-1]

    def _label_new_objects(self, objects):
        new = [
            (kind, row)
            for kind, rows in objects.items()
            for row in rows
            if row["id"] not in self._labels
        ]
        # Objects with no name are told apart by their references, so they are labelled last.
        for named in (True, False):
            batch = [(kind, row) for kind, row in new if bool(row.get("name")) is named]
            for kind, row in sorted(batch, key=lambda pair: self._sort_key(pair[1])):
                name = f"{kind}:{self._normalised(row.get('name') or '')}"
                if row.get("name") == _MARK:
                    name = f"mark:{row['stoker_stack_name']}"
                self._seen[name] += 1
                number = f"#{self._seen[name]}" if self._seen[name] > 1 else ""
                self._labels[row["id"]] = name + number

    def _sort_key(self, row):
        return json.dumps(self._normalised(row), sort_keys=True)

    def _normalised(self, value):
        if isinstance(value, dict):
            return {
                key: "<masked>" if _is_arbitrary(key) else self._normalised(item)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self._normalised(item) for item in value]
        if not isinstance(value, str):
            return value
        value = _ID.sub(lambda id: self._labels.get(id[0], "<id>"), value)
        return _MAC_ADDRESS.sub("<mac>", _TIME.sub("<time>", _NAME_SUFFIX.sub("", value)))


def _is_arbitrary(key):
    """Segment numbers are chosen by the cloud, and a mark lists its objects as digests of IDs."""
    return key in ("segmentation_id", "_slot") or key.startswith("stoker_objects_")
