"""Reads the instances of many stacks at once. They are encrypted, so SQL cannot search them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Executable, Row, bindparam, exists, select

from stoker.model.instance import Instance
from stoker.model.values import dumps
from stoker.store import codec
from stoker.store.database import Database
from stoker.store.encryption import RecordCipher
from stoker.store.tables import instances, key, stacks

_STACKS_PER_QUERY = 100
_IS_LIVE = stacks.c.deleted_at.is_(None)
_IS_IN_STACK = instances.c.stack_id == stacks.c.id
_RECORDS = (
    select(stacks.c.body).where(_IS_LIVE, exists().where(_IS_IN_STACK)).order_by(stacks.c.sequence)
)
_OF_STACKS = select(instances.c.stack_id, instances.c.body).where(
    instances.c.stack_id.in_(bindparam("ids"))
)
_OF_PROJECT = select(instances.c.body).where(
    _IS_IN_STACK, _IS_LIVE, stacks.c.project_id == bindparam("project")
)


class InstanceSearch:
    def __init__(self, database: Database, cipher: RecordCipher) -> None:
        self._database = database
        self._cipher = cipher

    def stack_records(self) -> Sequence[str]:
        """The live stacks that have instances, oldest first. Not decoded, since that is slow."""
        return self._database.read(lambda connection: connection.scalars(_RECORDS).all())

    def string_hashes(self, stack_ids: Sequence[str], shortest: int) -> Iterator[Sequence[int]]:
        """For each stack, `hashes_of` the strings in its instances, whether secret or not."""
        for start in range(0, len(stack_ids), _STACKS_PER_QUERY):
            batch = stack_ids[start : start + _STACKS_PER_QUERY]
            texts: dict[str | None, list[str]] = defaultdict(list)
            for row in self._rows(_OF_STACKS, ids=batch):
                texts[row.stack_id].append(self._cipher.open_text(row.body))
            for id in batch:
                text = "".join(texts[key(id)])  # A row has the ID in the form of a key.
                yield array("q", _hashes(text, shortest))

    def with_secrets(self, project_id: str) -> Iterator[Instance]:
        """The instances of a project's live stacks that may have a secret value or ID."""
        for row in self._rows(_OF_PROJECT, project=project_id):
            # The word is in the key of a secret mark, and in `secret_external_id`.
            if "secret" in (text := self._cipher.open_text(row.body)):
                yield codec.decode(Instance, text)

    def _rows(self, query: Executable, **values: Any) -> Sequence[Row[Any]]:
        return self._database.read(lambda connection: connection.execute(query, values).all())


def hashes_of(strings: Iterable[str], shortest: int) -> set[int]:
    """One hash for each string of at least this length. They are valid only in this process."""
    return _hashes("".join(map(dumps, strings)), shortest)


def _hashes(json_text: str, shortest: int) -> set[int]:
    # With no escaped backslashes or quotes left, every quote starts or ends a string.
    strings = json_text.replace("\\\\", "//").replace('\\"', "//").split('"')[1::2]
    return {hash(string) for string in strings if len(string) >= shortest}
