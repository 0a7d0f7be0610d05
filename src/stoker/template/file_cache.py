"""Caches recently parsed files, because gathering, checking, planning and running all need them."""

import threading
from collections import OrderedDict
from functools import cached_property

from stoker.template.document import YamlDocument
from stoker.template.limits import MIB, Limits
from stoker.template.loader import load
from stoker.template.parser import Template, parse_template

_MAX_FILES = 256
_MAX_TEXT = 8 * MIB


class CachedFile:
    def __init__(self, document: YamlDocument) -> None:
        self.document = document

    @cached_property
    def template(self) -> Template:
        """Raises `TemplateError` if the file is not a template."""
        return parse_template(self.document)


_cache: OrderedDict[tuple[str, str, Limits], CachedFile] = OrderedDict()
_lock = threading.Lock()


def load_cached(file: str, text: str, limits: Limits) -> CachedFile:
    key = (file, text, limits)
    with _lock:
        if key in _cache:
            _cache.move_to_end(key)
            return _cache[key]
    cached = CachedFile(load(file, text, limits))
    with _lock:
        _cache[key] = cached
        while len(_cache) > 1 and (len(_cache) > _MAX_FILES or _cached_characters() > _MAX_TEXT):
            _cache.popitem(last=False)
    return cached


def _cached_characters() -> int:
    return sum(len(text) for _, text, _ in _cache)
