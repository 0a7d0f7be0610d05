"""Where a project's values come from, what overrides them, and that secrets stay secret."""

from pathlib import Path

import pytest

from tests.project.files import YES, echo, param, project, reads, write
from tests.support.canaries import CANARY, leaks
from tests.support.world import resource

APP = {"template": "main.yaml"}


@pytest.fixture(autouse=True)
def template(stoker):
    write("main.yaml", echo("word", "other"))


def test_the_command_line_overrides_the_file(stoker):
    write("base.yaml", {"parameters": {"word": "base", "other": "base"}})
    write("extra.yaml", {"parameters": {"word": "extra"}})
    project(app=APP | {"environments": ["base.yaml"], "parameters": {"word": "file"}})
    for options, word in [
        ("", "file"),
        ("-e extra.yaml", "extra"),
        ("-e extra.yaml -P word=P", "P"),
    ]:
        stoker(f"up app {YES} {options}")
        assert stoker.json("outputs app") == {"word": word, "other": "base"}


def test_a_forgotten_option_is_refused_and_an_edit_to_the_file_is_not(stoker):
    write("base.yaml", {"parameters": {"word": "base"}})
    project(app=APP | {"environments": ["base.yaml"], "parameters": {"other": "file"}})
    stoker(f"up app {YES}")
    Path("stoker.yaml").unlink()
    assert "-e base.yaml and -P other" in stoker(f"up app -t main.yaml {YES}", status=1).stderr
    project(app=APP)
    stoker(f"up app {YES} -P word=typed")
    assert stoker.json("outputs app") == {"word": "typed", "other": "default"}
    for target in ("app", "--all"):
        assert "-P word" in stoker(f"up {target} {YES}", status=1).stderr
    stoker(f"up --all {YES} --reset-inputs")


def test_an_unset_variable_is_an_error_unless_it_is_not_needed(stoker, monkeypatch):
    project(app=APP | {"parameters_from": {"word": {"env": "WORD"}, "other": {"file": "none"}}})
    monkeypatch.setenv("WORD", "")
    errors = stoker(f"up app {YES}", status=1).stderr
    assert (
        "stoker.yaml:5:7" in errors and "WORD is empty" in errors and "cannot read none" in errors
    )
    assert not leaks(stoker(f"up app {YES} -P word={CANARY} -P other=x").output)
    assert not leaks(stoker(f"up app {YES} --existing -P word={CANARY}2").output)
    assert stoker("outputs app word").stdout == f"{CANARY}2\n"


def test_secrets_are_masked_although_no_template_hides_them(stoker, cloud, monkeypatch):
    secret = {"name": "token", "payload": f"b-{CANARY}", "payload_content_type": "text/plain"}
    cloud.call("key-manager", "POST", "/v1/secrets", secret)
    monkeypatch.setenv("WORD", f"e-{CANARY}")
    write("key.pem", f"f-{CANARY}\n")
    net = resource("OS::Neutron::Net", name=param("word"))
    write("main.yaml", echo("word", "key", "token", resources={"net": net}))
    sources = {"word": {"env": "WORD"}, "key": {"file": "key.pem"}, "token": {"barbican": "token"}}
    reader = APP | {"parameters_from": {"word": reads("app", "token")}}
    project(app=APP | {"parameters_from": sources}, reader=reader)
    shown = [stoker("plan app --sandbox --out saved --report plan.html").output]
    shown += [
        stoker("up app --sandbox --plan saved").output,
        stoker(f"up --all {YES} --json").output,
    ]
    assert stoker.json("outputs reader")["word"] == f"b-{CANARY}"
    monkeypatch.setenv("WORD", f"new-{CANARY}")
    for command in ("plan --all --sandbox", "plan --all --sandbox --json", f"up --all {YES}"):
        shown.append(stoker(command).output)
    for name in ("app", "reader"):
        for command in ("show", "events", "resources", "history"):
            shown += [stoker(f"{command} {name}").output, stoker(f"{command} {name} --json").output]
        shown += [stoker(f"outputs {name}").output, stoker(f"state export {name}").output]
        stoker(f"report {name} -o {name}.html")
    shown.append(stoker("diff app 1 2").output)
    refused = resource("OS::Neutron::Net", value_specs={"mtu": param("word")})
    write("main.yaml", echo("word", "key", "token", resources={"net": refused}))
    shown.append(stoker(f"up app {YES}", status=1).output)
    write("main.yaml", echo("key", "token", word={"type": "number"}))
    shown.append(stoker(f"up app {YES}", status=1).output)
    files = [*Path().glob("*.html"), Path("saved"), *Path("data").rglob("state.db")]
    assert len(files) > 4
    assert leaks("".join([*shown, *(file.read_text(errors="replace") for file in files)])) == []


def test_a_value_that_becomes_secret_is_masked_from_then_on(stoker, monkeypatch):
    write(
        "main.yaml",
        echo("word", resources={"net": resource("OS::Neutron::Net", name=param("word"))}),
    )
    project(app=APP | {"parameters": {"word": CANARY}})
    stoker(f"up app {YES}")
    monkeypatch.setenv("WORD", CANARY)
    project(app=APP | {"parameters_from": {"word": {"env": "WORD"}}})
    stoker(f"up app {YES}")
    for command in ("show app", "show app net", "outputs app", "diff app 1 2"):
        assert leaks(stoker(command).output) == [], command
    write("typed.yaml", {"parameters": {"word": f"{CANARY}-2"}})
    for options in ("", "--existing"):
        assert leaks(stoker(f"plan app --sandbox -e typed.yaml {options}").output) == []


def test_a_missing_barbican_secret_is_named_at_its_line(stoker):
    project(app=APP | {"parameters_from": {"word": {"barbican": "token"}}})
    error = stoker("plan app --sandbox", status=1).stderr
    assert "stoker.yaml:5:7" in error and "no Barbican secret named 'token'" in error


def test_a_parameter_file(stoker):
    write("app/main.yaml", echo("word", "other"))
    write("app/beside.txt", "beside\n")
    Path("here.txt").write_bytes("\ufeffhére\r\n".encode())
    up = f"up app -t app/main.yaml {YES} --parameter-file word=beside.txt"
    stoker(f"{up} --parameter-file other=here.txt")
    assert stoker.json("outputs app") == {"word": "beside\n", "other": "hére\n"}
    assert "cannot read none" in stoker(f"{up} --parameter-file other=none", status=1).stderr
    assert "both -P and" in stoker(f"{up} -P word=x", status=2).stderr
    write("beside.txt", "ambiguous")
    assert "Both beside.txt and app/beside.txt" in stoker(up, status=2).stderr
