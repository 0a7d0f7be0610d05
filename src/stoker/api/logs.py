"""The service's log: one JSON object on each line, with the ID of the request that it is about."""

import json
import logging
import sys
from datetime import UTC, datetime

from stoker.api.gateway import AccessRecord
from stoker.model.known_secrets import scrub_known
from stoker.service.app import request_id

log = logging.getLogger("stoker.api")

_PROBES = ("/healthcheck", "/metrics")


class JsonLines(logging.Formatter):
    """A record's `facts`, given through `extra`, become keys of their own."""

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": moment, "level": record.levelname.lower(), "message": record.getMessage()}
        if id := request_id.get():
            line["request_id"] = id
        line |= getattr(record, "facts", {})
        if record.exc_info and record.name.startswith("stoker"):
            # The HTTP parser's errors quote the request, which may hold a secret.
            line["traceback"] = scrub_known(self.formatException(record.exc_info))
        return json.dumps(line)


def to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)  # Otherwise a library's warning would be a line that is not JSON.
    stoker_log = logging.getLogger("stoker")
    stoker_log.setLevel(stoker_log.level or logging.INFO)


def log_access(access: AccessRecord) -> None:
    routine = access.route in _PROBES and access.status == 200
    facts = {"method": access.method, "path": access.path[:500], "status": access.status}
    facts |= {"seconds": round(access.seconds, 4), **access.who}
    log.log(logging.DEBUG if routine else logging.INFO, "request", extra={"facts": facts})
