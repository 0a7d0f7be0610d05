"""User data, taken apart as cloud-init does, with our own scripts really run."""

import email
import json
import subprocess
from urllib.parse import unquote

import pytest

from stoker.guests import mime, user_data
from stoker.model.errors import Refused


def parts(text):
    leaves = [part for part in email.message_from_string(text).walk() if not part.is_multipart()]
    return [
        (part.get_filename(), part.get_content_type(), part.get_payload(decode=True).decode())
        for part in leaves
    ]


def contents(text):
    return {name: content for name, _, content in parts(text)}


def test_the_default_format_has_the_parts_that_the_cfn_tools_read():
    text = user_data.cfn_tools("#!/bin/sh\n", {"a": 1}, "https://stoker.example:8000")
    assert [part[:2] for part in parts(text)] == [
        ("cloud-config", "text/cloud-config"),
        ("boothook.sh", "text/cloud-boothook"),
        ("part-handler.py", "text/part-handler"),
        ("cfn-userdata", "text/x-cfninitdata"),
        ("loguserdata.py", "text/x-shellscript"),
        ("cfn-init-data", "text/x-cfninitdata"),
        ("cfn-metadata-server", "text/x-cfninitdata"),
        ("cfn-boto-cfg", "text/x-cfninitdata"),
    ]
    assert json.loads(contents(text)["cfn-init-data"]) == {"a": 1}
    assert "cfn_region_endpoint = stoker.example" in contents(text)["cfn-boto-cfg"].splitlines()


@pytest.mark.parametrize(
    ("listener", "port"),
    [("http://stoker.example:8004", "8004"), ("https://stoker.example", "443")],
)
def test_the_cfn_tools_find_the_port_after_the_last_colon(listener, port):
    given = contents(user_data.cfn_tools("", {}, listener))["cfn-metadata-server"]
    assert given == f"{listener.removesuffix(':' + port)}:{port}"


def test_with_no_listener_the_cfn_tools_are_kept_from_calling_amazon():
    settings = contents(user_data.cfn_tools("", {}, None))["cfn-boto-cfg"]
    assert "cfn_region_endpoint = no-listener.invalid" in settings.splitlines()


def boot(tmp_path, given):
    text = user_data.cfn_tools(given, {}, None)
    moved = {name: it.replace("/var/", f"{tmp_path}/") for name, it in contents(text).items()}
    (tmp_path / "log").mkdir()
    handler = {}
    exec(moved["part-handler.py"], handler)
    handler["handle_part"](None, "__begin__", None, None)
    for name, kind, content in parts(text):
        if kind in handler["list_types"]():
            handler["handle_part"](None, kind, name, content)
    return subprocess.run(["sh", "-c", moved["loguserdata.py"]], capture_output=True)


@pytest.mark.parametrize(
    "start", ["", "#cloud-config\n", "\n#!/bin/sh\n", " #!/bin/sh\n", "\ufeff#!/bin/sh\n", "# !\n"]
)
def test_a_guest_runs_nothing_that_is_not_a_program(tmp_path, start):
    run = boot(tmp_path, f"{start}touch {tmp_path}/ran\n")

    assert not (tmp_path / "ran").exists()
    assert run.returncode == 0
    assert "not executable" in (tmp_path / "log/heat-provision.log").read_text()


@pytest.mark.parametrize("status", [0, 3])
def test_a_guest_saves_runs_and_logs_the_user_data(tmp_path, status):
    run = boot(tmp_path, f"#!/bin/sh\necho grüß >&2\nexit {status}\n")

    assert run.returncode == status
    assert "grüß" in (tmp_path / "log/heat-provision.log").read_text()
    assert (tmp_path / "lib/heat-cfntools/provision-finished").exists() == (status == 0)
    assert (tmp_path / "lib/cloud/data/cfn-userdata").exists()


@pytest.mark.parametrize(
    "given",
    [
        mime.join([mime.part("#!/bin/sh\necho grüß", "a.sh", "x-shellscript")]),
        'Content-Type: multipart/mixed; boundary="b"\n\n--b\nContent-Type: text/x-shellscript\n'
        'Content-Disposition: attachment; filename="a.sh"\n\n#!/bin/sh\necho grüß\n--b--\n',
    ],
    ids=["encoded", "written by hand"],
)
def test_the_users_own_parts_arrive_as_they_were_written(given):
    text = user_data.software_config(given, {"deployments": []})
    assert text.isascii()
    assert parts(text)[3] == ("a.sh", "text/x-shellscript", "#!/bin/sh\necho grüß")


@pytest.mark.parametrize("given", ["", "#cloud-config\nruncmd: [ls]\n", '{"ignition": 1}', "[1]"])
def test_other_text_is_one_part(given):
    assert parts(user_data.software_config(given, {}))[3:] == [(None, "text/plain", given)]


def test_ignition_gets_the_metadata_as_files():
    given = {"ignition": {"version": "3.0.0"}, "storage": {"files": [{"path": "/own"}]}}
    own, *added = json.loads(user_data.software_config(json.dumps(given), {"a": "b c"}))["storage"][
        "files"
    ]
    assert own == {"path": "/own"}
    assert [file["path"] for file in added] == [
        "/var/lib/heat-cfntools/cfn-init-data",
        "/var/lib/cloud/data/cfn-init-data",
    ]
    assert unquote(added[0]["contents"]["source"]) == 'data:,{"a": "b c"}'


def test_malformed_ignition_is_refused():
    with pytest.raises(Refused, match="storage must be a map"):
        user_data.software_config('{"ignition": {"version": "3"}, "storage": []}', {})
