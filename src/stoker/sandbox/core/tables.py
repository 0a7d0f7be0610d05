"""In-memory tables of read-only rows, with indexes built on demand and an undo log.

A row changes only by being replaced. This makes it possible to undo a refused request, to serve
a stale listing, and to write only the changed rows to the sandbox file.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn

Row = Mapping[str, Any]


def _read_only(*_args: object, **_kwargs: object) -> NoReturn:
    raise TypeError("stored values are read-only: pass a new value to Table.update")


class _FrozenDict(dict[str, Any]):
    __setitem__ = __delitem__ = __ior__ = _read_only
    clear = pop = popitem = setdefault = update = _read_only


class _FrozenList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = _read_only
    append = clear = extend = insert = pop = remove = reverse = sort = _read_only


_FROZEN = {str, int, float, bool, type(None), _FrozenDict, _FrozenList}


def freeze(value: Any) -> Any:
    if type(value) in _FROZEN:
        return value
    if isinstance(value, dict):
        return _FrozenDict({k: v if type(v) in _FROZEN else freeze(v) for k, v in value.items()})
    if isinstance(value, list | tuple):
        return _FrozenList(map(freeze, value))
    raise TypeError(f"only JSON can be stored, not {type(value).__name__}")


def thaw(value: Any) -> Any:
    """A deep copy that can be changed."""
    if isinstance(value, dict):
        return {key: thaw(item) for key, item in value.items()}
    if isinstance(value, list):
        return [thaw(item) for item in value]
    return value


class RowChange(NamedTuple):
    kind: str
    id: str
    before: Row | None


def _index_keys(value: Any) -> Iterable[Hashable]:
    items = value if isinstance(value, list) else (value,)
    return {item for item in items if not isinstance(item, dict | list)}


class Table:
    """The objects of one kind, by their "id", oldest first."""

    def __init__(self, kind: str, changes: list[RowChange]) -> None:
        self.kind = kind
        self.on_write: Callable[[Row], None] | None = None
        self._changes = changes
        self._rows: dict[str, Row] = {}
        self._indexes: dict[str, dict[Hashable, dict[str, None]]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str) and id in self._rows

    def __getitem__(self, id: str) -> Row:
        return self._rows[id]

    def __iter__(self) -> Iterator[Row]:
        return iter(list(self._rows.values()))

    def get(self, id: object) -> Row | None:
        return self._rows.get(id) if isinstance(id, str) else None

    def where(self, **filters: Any) -> list[Row]:
        """Rows with these values, found by index. A list field matches any of its items."""
        if not filters:
            return list(self)
        matches = sorted((self._ids(field, value) for field, value in filters.items()), key=len)
        return [self._rows[id] for id in matches[0] if all(id in ids for ids in matches[1:])]

    def first(self, **filters: Any) -> Row | None:
        return next(iter(self.where(**filters)), None)

    def named(self, name_or_id: str) -> Row | None:
        return self.get(name_or_id) or self.first(name=name_or_id)

    def count(self, field: str, value: Any) -> int:
        return len(self._ids(field, value))

    def put(self, row: Row) -> Row:
        """Add a row, or replace the one with its "id"."""
        stored: Row = freeze(row)
        self._changes.append(RowChange(self.kind, row["id"], self._rows.get(row["id"])))
        self.restore(row["id"], stored)
        return stored

    def update(self, id: str, changes: Row | None = None, /, **more: Any) -> Row:
        """Return the new row. A row that was read earlier keeps its old values."""
        return self.put({**self._rows[id], **(changes or {}), **more})

    def delete(self, id: str) -> None:
        if id in self._rows:
            self._changes.append(RowChange(self.kind, id, self._rows[id]))
            self.restore(id, None)

    def delete_where(self, **filters: Any) -> None:
        for row in self.where(**filters):
            self.delete(row["id"])

    def restore(self, id: str, row: Row | None) -> None:
        """Set a row without recording a change."""
        old = self._rows.get(id)
        for field, index in self._indexes.items():
            if old and row and old.get(field) == row.get(field):
                continue
            for key in _index_keys(old.get(field)) if old else ():
                del index[key][id]
            for key in _index_keys(row.get(field)) if row else ():
                index.setdefault(key, {})[id] = None
        if row is None:
            self._rows.pop(id, None)
            return
        self._rows[id] = row
        if self.on_write:
            self.on_write(row)

    def _ids(self, field: str, value: Any) -> Mapping[str, None]:
        index = self._indexes.get(field)
        if index is None:
            index = self._indexes[field] = {}
            for id, row in self._rows.items():
                for key in _index_keys(row.get(field)):
                    index.setdefault(key, {})[id] = None
        return {} if isinstance(value, dict | list) else index.get(value, {})


class Tables(dict[str, Table]):
    """All tables, by kind. A table is created on first access."""

    def __init__(self) -> None:
        super().__init__()
        self.changes: list[RowChange] = []

    def __missing__(self, kind: str) -> Table:
        table = self[kind] = Table(kind, self.changes)
        return table

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Undo the block's changes if it raises."""
        savepoint = len(self.changes)
        try:
            yield
        except BaseException:
            self.undo(savepoint)
            raise

    def undo(self, savepoint: int) -> None:
        while len(self.changes) > savepoint:
            kind, id, before = self.changes.pop()
            self[kind].restore(id, before)
