"""Builds the user data for Nova, in each `user_data_format`."""

import json
from collections.abc import Mapping
from email.message import Message
from urllib.parse import quote, urlsplit

from stoker.guests import mime
from stoker.model.errors import Refused
from stoker.model.values import Value

_DIRECTORIES = ("/var/lib/heat-cfntools", "/var/lib/cloud/data")
_INIT_DATA_SUBTYPE = "x-cfninitdata"
# With no endpoint of their own, the cfn tools send the key's ID and the stack's name to Amazon.
_DUMMY_ENDPOINT = "https://no-listener.invalid"

_LOG_EVERYTHING = """\
output:
  all: '| tee -a /var/log/cloud-init-output.log'
"""

_BOOTHOOK = """\
#!/bin/sh
# Older templates call the cfn tools by their paths under /opt/aws/bin.
if command -v cfn-create-aws-symlinks >/dev/null 2>&1; then
    cfn-create-aws-symlinks
fi
exit 0
"""

# This runs on the guest's Python, which may be as old as 2.6.
_PART_HANDLER = f'''\
#part-handler
"""Saves each {_INIT_DATA_SUBTYPE} part where the agents look for it."""
import os


def list_types():
    return ["text/{_INIT_DATA_SUBTYPE}"]


def handle_part(data, ctype, filename, payload):
    if ctype not in list_types():
        return
    if not isinstance(payload, bytes):
        payload = payload.encode("utf-8")
    for directory in {_DIRECTORIES!r}:
        if not os.path.isdir(directory):
            os.makedirs(directory, 0o700)
        with open(os.path.join(directory, os.path.basename(filename)), "wb") as saved:
            saved.write(payload)
'''

_RUN_AND_LOG = f"""\
#!/bin/sh
# Runs the template's user data, with a log that only root can read.
program={_DIRECTORIES[0]}/cfn-userdata
log=/var/log/heat-provision.log
(umask 077; echo "Provision began: $(date)" >>"$log")
status=0
# A shell would interpret any other text line by line, as root.
if [ "$(dd if="$program" bs=2 count=1 2>/dev/null)" != '#!' ]; then
    echo "Userdata empty or not executable: it does not start with #!" | tee -a "$log"
else
    chmod 700 "$program"
    {{ "$program" 2>&1; echo $? >"$program.status"; }} | tee -a "$log"
    status=$(cat "$program.status")
fi
echo "Provision done: $(date), exit status $status" >>"$log"
[ "$status" = 0 ] && date >{_DIRECTORIES[0]}/provision-finished
exit "$status"
"""


def cfn_tools(text: str, metadata: Mapping[str, Value], listener: str | None) -> str:
    """The text is run if it starts with `#!`, and the cfn tools are told where the listener is."""
    parts = [
        *_preamble(),
        mime.part(text, "cfn-userdata", _INIT_DATA_SUBTYPE),
        mime.part(_RUN_AND_LOG, "loguserdata.py", "x-shellscript"),
        *_init_data(metadata),
    ]
    if listener:
        parts.append(mime.part(_with_port(listener), "cfn-metadata-server", _INIT_DATA_SUBTYPE))
    parts.append(
        mime.part(_boto_settings(listener or _DUMMY_ENDPOINT), "cfn-boto-cfg", _INIT_DATA_SUBTYPE)
    )
    return mime.join(parts)


def software_config(text: str, metadata: Mapping[str, Value]) -> str:
    """The text goes to cloud-init or Ignition, and the metadata to os-collect-config."""
    if ignition := _as_ignition(text):
        return _with_init_files(ignition, metadata)
    given = mime.split(text)
    own = [mime.part(text)] if given is None else given
    return mime.join([*_preamble(), *own, *_init_data(metadata)])


def _preamble() -> list[Message]:
    return [
        mime.part(_LOG_EVERYTHING, "cloud-config"),
        mime.part(_BOOTHOOK, "boothook.sh", "cloud-boothook"),
        mime.part(_PART_HANDLER, "part-handler.py"),
    ]


def _init_data(metadata: Mapping[str, Value]) -> list[Message]:
    return (
        [mime.part(json.dumps(metadata), "cfn-init-data", _INIT_DATA_SUBTYPE)] if metadata else []
    )


def _with_port(listener: str) -> str:
    """The cfn tools call port 8000, unless this URL ends with another."""
    url = urlsplit(listener)
    if url.port or url.path:
        return listener
    return f"{listener}:{443 if url.scheme == 'https' else 80}"


def _boto_settings(listener: str) -> str:
    url = urlsplit(listener)
    settings = {
        "debug": 0,
        "is_secure": int(url.scheme == "https"),
        "https_validate_certificates": 1,
        "cfn_region_name": "heat",
        "cfn_region_endpoint": url.hostname,
    }
    return "\n".join(["[Boto]", *(f"{name} = {value}" for name, value in settings.items())])


def _as_ignition(text: str) -> dict[str, Value] | None:
    try:
        document = json.loads(text)
        return dict(document) if document["ignition"]["version"] else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def _with_init_files(ignition: dict[str, Value], metadata: Mapping[str, Value]) -> str:
    storage = ignition.setdefault("storage", {})
    if not isinstance(storage, dict) or not isinstance(storage.setdefault("files", []), list):
        raise Refused("in Ignition user data, storage must be a map, and storage.files a list")
    storage["files"] += [
        {
            "filesystem": "root",
            "path": f"{directory}/cfn-init-data",
            "user": {"name": "root"},
            "group": {"name": "root"},
            "mode": 0o640,
            "contents": {"source": "data:," + quote(json.dumps(metadata)), "verification": {}},
        }
        for directory in _DIRECTORIES
    ]
    return json.dumps(ignition)
