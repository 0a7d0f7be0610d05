"""Fixtures: `store` covers every database, `url` the persistent ones, `server` both servers."""

import pytest

from stoker.store import Store
from tests.support.databases import mariadb, postgresql  # noqa: F401

SERVERS = [pytest.param(name, marks=pytest.mark.servers) for name in ("postgresql", "mariadb")]


def _url(request, tmp_path):
    local = {"memory": "sqlite://", "sqlite": f"sqlite:///{tmp_path}/state.db"}
    return local.get(request.param) or request.getfixturevalue(request.param).new_database()


@pytest.fixture
def open_store():
    opened = []

    def open_one(url=None):
        opened.append(Store(url))
        if opened[-1].is_shared:
            opened[-1].initialize()
        return opened[-1]

    yield open_one
    for each in opened:
        each.close()


@pytest.fixture(params=["memory", "sqlite", *SERVERS])
def store(request, tmp_path, open_store):
    return open_store(_url(request, tmp_path))


@pytest.fixture(params=["sqlite", *SERVERS])
def url(request, tmp_path):
    return _url(request, tmp_path)


@pytest.fixture(params=SERVERS)
def server(request):
    return request.getfixturevalue(request.param)
