"""Files as people save them, and the references between them."""

import base64
import codecs
import http.server
import json
import threading
from functools import partial

import pytest

from stoker.model.errors import TemplateError
from stoker.model.stack import Source
from stoker.template import check, gather, open_root, outline, read_data
from tests.support.templates import (
    CATALOGUE,
    HOT,
    IDENTITY,
    Siblings,
    checked,
    enter,
    hot,
    open_frame,
    source,
)

CLEAN = hot("""\
    parameters:
      flag: {type: boolean, default: true}
    outputs:
      out:
        value:
          flag: {get_param: flag}
          day: "2024-02-30"
          script: |
            é
            b
    """)
AS_JSON = json.dumps(read_data(CLEAN, "clean"), indent="\t")


def reads(name):
    return hot(f"outputs: {{out: {{value: {{get_file: '{name}'}}}}}}")


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-32"),
        CLEAN.encode("utf-32-be"),
        AS_JSON.encode(),
        AS_JSON.encode("utf-16"),
        CLEAN.replace('"2024-02-30"', "2024-02-30").encode(),
        CLEAN.replace("true", "yes").encode(),
        (CLEAN + "resources:\nconditions:\nparameter_groups:\ndescription:\n").encode(),
        f"---\n{CLEAN}...\n".encode(),
        f"---\n{CLEAN}---\n".encode(),
    ],
    ids=lambda content: "",
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert checked(content) == []
    expected = {"flag": True, "day": "2024-02-30", "script": "é\nb\n"}
    assert open_frame(content).output("out", Siblings()) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[0644, 0x1f, 22:22, 1_000, 1e3, 1.5e+3, ~, =, <<]",
         [420, 31, 1342, 1000, "1e3", 1500, None, "=", "<<"]),
        ("{80: a, on: b, null: c, 1.5: d}", {"80": "a", "true": "b", "null": "c", "1.5": "d"}),
        ('{"n": 1e3, "s": "\\ud83d\\ude00\\/"}', {"n": 1000, "s": "😀/"}),
        ("[!!str 1, !!int '2', !!binary YQ==]", ["1", 2, "a"]),
        ("- &a {x: 1, y: 1}\n- &b {x: 2, z: 2}\n- {y: 3, <<: [*a, *b]}",
         [{"x": 1, "y": 1}, {"x": 2, "z": 2}, {"x": 1, "y": 3, "z": 2}]),
        ("{a: 1, a: 2}", {"a": 2}),
        ('{"DependsOn": "a", "DependsOn": ["b"], "DependsOn": "c"}',
         {"DependsOn": ["a", "b", "c"]}),
    ],
)  # fmt: skip
def test_data_is_what_heat_receives(text, expected):
    assert read_data(text, "data") == expected


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        (b"", (1, 1), "is empty"),
        (b"- a", (1, 1), "holds a list"),
        (b"resource_registry: {}", (1, 1), "given with -e"),
        (b"a:\n\tb: 1", (2, 1), "not tabs"),
        (b"a: [1\nb: 2", (2, 2), "begins on line 1"),
        (b'{"a": 1\n "b": 2}', (2, 2), "not valid JSON"),
        ("a:\xa01\nb: 2".encode(), (2, 2), "no-break space on line 1"),
        (b"```yaml\na: 1\n```", (1, 1), "Markdown"),
        (b'// A note\n{\n  "a": 1\n}', (3, 6), "remove the comment"),
        (b"a: !Ref b", (1, 4), "!Ref"),
        (b"a: {{ name }}", (1, 12), "used as a key"),
        (b"a: 1\nb: x\x07", (2, 5), "U+0007"),
        (b'a: "\\0"', (1, 4), "NUL"),
        (b'{"a": "\\ud800"}', (1, 7), "surrogate"),
        (b"a: 1\n---\nb: 2", (2, 1), "second YAML document"),
        (b"heat_template_version: 2018-08-13", (1, 24), '"2018-08-31"'),
    ],
)
def test_a_file_that_cannot_be_read_says_where_and_why(content, place, words):
    [error] = checked(content)
    assert (error.position.line, error.position.column) == place
    assert words in str(error)


@pytest.mark.parametrize(
    ("content", "words"), [(bytes(range(256)), "binary"), ("a: é".encode("latin-1"), "not UTF-8")]
)
def test_a_file_that_is_not_text_is_refused(content, words):
    with pytest.raises(TemplateError, match=words):
        source(content)


def test_positions_in_json_count_tabs_as_one_column():
    text = '{\n\t"heat_template_version": "rocky",\n\t"resources": {"a": {"type": "Nope"}}}'
    [error] = checked(text.encode())
    assert str(error.position) == "main.yaml:3:30"


def test_a_reference_starts_from_the_file_that_holds_it():
    files = {"lib/part.yaml": reads("../data/a.txt"), "data/a.txt": "right", "a.txt": "wrong"}
    frame = open_frame(hot("resources: {part: {type: lib/part.yaml}}"), files)
    assert enter(frame, "part").output("out", Siblings()) == "right"


def test_a_template_given_by_get_file_keeps_its_own_folder():
    main = hot("""
        resources:
          one: {type: OS::Heat::Stack, properties: {template: {get_file: one/part.yaml}}}
          two: {type: OS::Heat::Stack, properties: {template: {get_file: two/part.yaml}}}
        """)
    files = {"one/part.yaml": reads("a"), "two/part.yaml": reads("a"), "one/a": "1", "two/a": "2"}
    frame = open_frame(main, files)
    assert [enter(frame, name).output("out", Siblings()) for name in ("one", "two")] == ["1", "2"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [(b"a\r\nb", "a\r\nb"), (b"", ""), (b"\xff\x00", base64.encodebytes(b"\xff\x00").decode())],
)
def test_get_file_gives_text_exactly_and_other_bytes_as_base64(content, expected):
    assert open_frame(reads("a"), {"a": content}).output("out", Siblings()) == expected


SCRIPT = "#!/bin/sh\necho café\n"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (SCRIPT.replace("\n", "\r\n").encode(), "carriage return"),
        (SCRIPT.replace("\n", "\r").encode(), "carriage return"),
        (SCRIPT.encode("utf-8-sig"), "byte-order mark"),
        ("#cloud-config\n".encode("utf-8-sig"), "byte-order mark"),
        (SCRIPT.encode("latin-1"), "base64"),
        (SCRIPT.encode("utf-16"), "base64"),
        ("#cloud-config\n".encode("utf-16"), "base64"),
        (SCRIPT.encode(), None),
        (base64.encodebytes(SCRIPT.encode()), None),
        (b"#ps1\r\nWrite-Host a\r\n", None),
        (b"\x89PNG\r\n", None),
    ],
    ids=lambda each: "",
)
def test_a_script_saved_in_a_form_that_cannot_run_gives_a_warning(content, words):
    diagnostics = checked(reads("boot"), {"boot": content})
    assert [(e.severity, words in e.message) for e in diagnostics] == [("warning", True)] * bool(
        words
    )


def test_files_as_heatclient_sends_them():
    files = {
        "template": json.dumps(
            {"heat_template_version": "rocky", "resources": {"a": {"type": "A"}}}
        ),
        "file:///home/me/env.yaml": '{"resource_registry": {"A": "file:///home/me/a.yaml"}}',
        "file:///home/me/a.yaml": reads("just a key"),
        "just a key": "found",
    }
    sent = Source("template", files, ["file:///home/me/env.yaml"])
    frame = open_root(sent, CATALOGUE, IDENTITY, print)
    assert enter(frame, "a").output("out", Siblings()) == "found"


def test_urls_are_followed_but_never_back_to_local_files(tmp_path):
    (tmp_path / "private").write_text("not for a stranger's template")
    (tmp_path / "note.txt").write_text("fetched")
    (tmp_path / "part.yaml").write_text(reads("note.txt"))
    (tmp_path / "prying.yaml").write_text(reads((tmp_path / "private").as_uri()))
    (tmp_path / "main.yaml").write_text(
        HOT + "resources: {a: {type: part.yaml}, b: {type: prying.yaml}, c: {type: gone.yaml}}"
    )
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        gathered = gather(f"{base}/main.yaml")
        server.shutdown()
    assert gathered.files[f"{base}/note.txt"] == "fetched"
    gone, prying = check(gathered, CATALOGUE)
    assert "404" in gone.message
    assert "may not read local files" in prying.message


def test_outline():
    main = hot("""
        description: Two things.
        parameter_groups: [{label: All, parameters: [size]}]
        parameters:
          size: {type: number, label: Size, tags: [a], constraints: [range: {min: "1"}]}
        outputs:
          out: {value: 1, description: One.}
        """)
    environment = "resource_registry: {A: B, resources: {a: {hooks: pre-create}}}"
    described = outline(source(main, environments=[environment], size=2))
    assert (described.description, described.outputs) == ("Two things.", {"out": "One."})
    assert described.version.alias == "wallaby"
    assert described.parameter_groups == described.template["parameter_groups"]
    assert described.parameters["size"].constraints == [{"range": {"min": 1}}]
    assert described.environment["parameters"] == {"size": 2}
    registry = {"A": "B", "resources": {"a": {"hooks": ["pre-create"]}}}
    assert described.environment["resource_registry"] == registry
