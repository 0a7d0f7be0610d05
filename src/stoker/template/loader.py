"""Decodes and parses a file: as JSON if it is valid JSON, and otherwise as YAML 1.1.

PyYAML's composer recurses in C and crashes on deep nesting, so only PyYAML's events are used.
"""

import json
import re
from typing import Any

import yaml
from yaml.constructor import SafeConstructor
from yaml.resolver import Resolver

from stoker.model.diagnostics import Diagnostic, Position
from stoker.model.errors import TemplateError
from stoker.model.values import Value
from stoker.template.document import LINE_SHIFT, YamlDocument, position
from stoker.template.document_builder import MERGE_KEY, DocumentBuilder
from stoker.template.issues import TemplateIssue
from stoker.template.limits import Limits

_SHORT_FUNCTIONS = ("Ref", "GetAtt", "Sub", "Join", "Select", "If", "FindInMap", "Base64")
_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", *(_TAG + name for name in ("str", "timestamp", "value", "yaml"))}
_CONSTRUCTED_TAGS = {_TAG + name for name in ("null", "bool", "int", "float", "binary")}
_COLLECTION_TAGS = {None, "!", _TAG + "map", _TAG + "seq"}
_LONGEST_NUMBER = 1000
_JSON_TOKEN = re.compile(r'[\n{}\[\]]|"[^"\\]*+(?:\\.[^"\\]*+)*+"|[^\s,:{}\[\]]+')
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def decode(content: bytes) -> str:
    """The text of a template or environment, however an editor saved it."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TemplateIssue(
            f"it is binary, or text that is not UTF-8 (line {line})", "save it as UTF-8"
        ) from None
    if "\0" in text:
        raise TemplateIssue("it is a binary file", "give a YAML or JSON text file")
    return text.replace("\r\n", "\n")


def load(file: str, text: str, limits: Limits) -> YamlDocument:
    text = text.removeprefix("\ufeff")
    if len(text) > limits.file_bytes:
        over_limit = limits.exceeded("file_bytes", "the file is larger than {} bytes")
        raise TemplateError([over_limit.at(Position(file, 1))])
    json_error = None
    if re.match(r'\s*\{\s*["/]', text):
        try:
            json.loads(text)
        except json.JSONDecodeError as error:
            json_error = error
        except (RecursionError, ValueError):
            # The nesting is too deep or a number too long. The YAML parser reports the position.
            pass
        else:
            return _read_json(text, DocumentBuilder(file, limits))
    try:
        return _read_yaml(text, DocumentBuilder(file, limits))
    except (yaml.YAMLError, UnicodeError) as error:
        raise TemplateError([_syntax_error(file, text, json_error or error)]) from None


def _read_json(text: str, builder: DocumentBuilder) -> YamlDocument:
    """The text is known to be valid JSON, so commas and colons are skipped."""
    line = line_start = mark = 0
    try:
        for match in _JSON_TOKEN.finditer(text):
            token = match[0]
            mark = line << LINE_SHIFT | match.start() - line_start
            if token == "\n":
                line, line_start = line + 1, match.end()
            elif token in ("{", "["):
                builder.start(token == "{", mark)
            elif token in ("}", "]"):
                builder.end()
            elif token[0] == '"' and "\\" not in token:
                builder.add(token[1:-1], mark)
            else:
                builder.add(_storable(json.loads(token)), mark)
    except TemplateIssue as issue:
        raise TemplateError([issue.at(position(builder.document.file, mark))]) from None
    return builder.document


def _read_yaml(text: str, builder: DocumentBuilder) -> YamlDocument:
    parser: Any = yaml.CSafeLoader(text)  # mypy cannot tell the kinds of event apart below.
    unquoted: dict[str, Value] = {}
    mark = documents = 0
    try:
        while event := parser.get_event():
            kind, start = type(event), event.start_mark
            mark = start.line << LINE_SHIFT | start.column
            if kind is yaml.ScalarEvent:
                value = event.value
                if event.tag == "!" and event.implicit[0]:
                    # Heat's parser ignores the bare tag, and the quotes after it.
                    value = _construct(_implicit_tag(value), value)
                elif event.tag:
                    value = _construct(event.tag, value)
                elif event.style:
                    value = _storable(value)
                elif value in unquoted:
                    value = unquoted[value]
                else:
                    value = unquoted[event.value] = _construct(_implicit_tag(value), value)
                builder.add(value, mark, event.anchor)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                if event.tag not in _COLLECTION_TAGS:
                    raise _unknown_tag(event.tag)
                builder.start(kind is yaml.MappingStartEvent, mark, event.anchor)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                builder.end()
            elif kind is yaml.AliasEvent:
                builder.alias(event.anchor, mark)
            elif kind is yaml.DocumentStartEvent:
                documents += 1
                if documents > 1 and getattr(parser.get_event(), "value", None) != "":
                    raise TemplateIssue(
                        "a second YAML document begins here", "keep one in each file"
                    )
    except TemplateIssue as issue:
        raise TemplateError([issue.at(position(builder.document.file, mark))]) from None
    except yaml.MarkedYAMLError as error:
        # libyaml reads ahead. Newer releases have their own depth limit, which has no error code.
        if "nesting depth" not in str(error.problem):
            raise
        raise TemplateError(
            [builder.too_deep().at(position(builder.document.file, mark))]
        ) from None
    finally:
        parser.dispose()
    return builder.document


def _implicit_tag(text: str) -> str:
    if len(text) <= _LONGEST_NUMBER:
        for tag, pattern in Resolver.yaml_implicit_resolvers.get(text[:1], ()):
            if pattern.match(text):
                return str(tag)
    return "!"


def _construct(tag: str, text: str) -> Value:
    """Dates stay text, as in Heat."""
    if tag in _TEXT_TAGS:
        return _storable(text)
    if tag == _TAG + "merge":
        return MERGE_KEY
    if tag not in _CONSTRUCTED_TAGS:
        raise _unknown_tag(tag)
    try:
        if len(text) > _LONGEST_NUMBER and tag != _TAG + "binary":
            raise ValueError(tag)
        value = SafeConstructor().construct_object(yaml.ScalarNode(tag, text))
        return _storable(value.decode()) if isinstance(value, bytes) else value
    except (ValueError, LookupError, OverflowError, yaml.YAMLError):
        kind = tag.removeprefix(_TAG)
        raise TemplateIssue(
            f"this cannot be read as YAML's {kind}", "quote it if it is text"
        ) from None


def _storable(value: Value) -> Value:
    if isinstance(value, str) and _UNSTORABLE.search(value):
        message = "a string holds a NUL or half of a surrogate pair"
        raise TemplateIssue(message, "encode binary data as base64")
    return value


def _unknown_tag(tag: str) -> TemplateIssue:
    """Only well-known tags are shown. Any other may be a password that lacks its quotes."""
    familiar = tag.startswith(_TAG) or tag[1:] in _SHORT_FUNCTIONS
    return TemplateIssue(
        f"the YAML tag {tag.replace(_TAG, '!!') if familiar else 'here'} is not supported",
        "write a function as a map, such as {Ref: name}, and quote text that begins with !",
    )


def _syntax_error(file: str, text: str, error: Exception) -> Diagnostic:
    if isinstance(error, json.JSONDecodeError):
        where = Position(file, error.lineno, error.colno)
        advice = "look for a missing or surplus comma, quote or bracket, or a comment"
        return Diagnostic("error", f"this is not valid JSON: {error.msg}", where, advice)
    if isinstance(error, yaml.MarkedYAMLError) and (mark := error.problem_mark):
        message = f"this is not valid YAML: {error.problem}"
        if error.context and error.context_mark and error.context_mark.line != mark.line:
            message += f" {error.context} that begins on line {error.context_mark.line + 1}"
        advice = "check the indentation, and quote text that holds : # { [ or begins with % @ *"
        if text.startswith("```", mark.index):
            advice = "remove the ``` lines, which are Markdown's"
        elif text.lstrip().startswith(("//", "/*")):
            advice = "remove the comment at the top: JSON has none, and YAML's begin with #"
        elif "\t" in text[max(mark.index - mark.column, 0) : mark.index + 1]:
            advice = "indent with spaces, not tabs"
        elif (space := text.rfind("\xa0", 0, mark.index + 1)) >= 0:
            line = text.count("\n", 0, space) + 1
            if line >= mark.line:
                advice = f"replace the no-break space on line {line} with an ordinary one"
        return Diagnostic("error", message, Position(file, mark.line + 1, mark.column + 1), advice)
    index = match.start() if (match := _UNPRINTABLE.search(text)) else 0
    where = Position(file, text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index))
    message = f"the control character U+{ord(text[index]):04X} cannot be in a YAML file"
    return Diagnostic("error", message, where, "remove it; a binary file is not a template")
