"""Databases as operators run them: pooled, replicated, failing over, or too old."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from stoker.model.errors import LeaseLost, StateError
from stoker.model.stack_writer import JournalEntry
from stoker.store.database import Database
from stoker.store.location import locate
from tests.api.service import eventually
from tests.store.records import STACK, WEB, event, write
from tests.support.database_clusters import Galera, PgBouncer, Standby, running
from tests.support.databases import PostgreSQL
from tests.support.world import World, hot, resource

pytestmark = pytest.mark.servers


def commit(writer, name):
    writer.commit(JournalEntry(STACK, events=[event(name)]))


def committed(store):
    return [event.path for event in store.events("id")]


def commit_during_outage(writer, end_outage):
    with ThreadPoolExecutor(1) as threads:
        pending = threads.submit(commit, writer, "during")
        finished_early = wait([pending], timeout=0.5).done
        end_outage()
        pending.result()
    assert not finished_early


@pytest.fixture(scope="module")
def pgbouncer(postgresql):
    yield from PgBouncer(postgresql).serve()


@pytest.fixture
def pooled_url(postgresql, pgbouncer):
    return pgbouncer.url(postgresql.new_database().rpartition("/")[2])


@pytest.mark.parametrize("options", ["", "?prepare_threshold=0"])
def test_stacks_go_up_and_down_through_pgbouncer(pooled_url, open_store, options):
    open_store(pooled_url)
    for name in ("one", "two"):
        world = World(pooled_url + options, name=name)
        try:
            world.up(hot({f"net{number}": resource("OS::Neutron::Net") for number in range(8)}))
            world.down()
            assert world.store.stacks() == []
        finally:
            world.close()


def test_the_idle_timeout_covers_each_write_and_no_other_client_of_pgbouncer(pooled_url):
    def timeout(connection):
        return connection.exec_driver_sql("SHOW idle_in_transaction_session_timeout").scalar()

    database = Database(locate(pooled_url))
    try:
        assert [database.write(timeout), database.read(timeout)] == ["8s", "0"]
    finally:
        database.close()


@pytest.fixture
def pair():
    """A primary, its standby, and a URL that names the standby first."""
    with running(PostgreSQL()) as primary, running(Standby(primary)) as standby:
        hosts = f"host=127.0.0.1:{standby.port}&host=127.0.0.1:{primary.port}"
        url = primary.url("postgres").replace(f"127.0.0.1:{primary.port}", "")
        yield primary, standby, f"{url}?{hosts}"


def catch_up(standby, primary):
    [(position,)] = primary.execute("SELECT pg_current_wal_flush_lsn()")
    eventually(lambda: standby.execute(f"SELECT pg_last_wal_replay_lsn() >= '{position}'")[0][0])


def test_a_run_continues_on_the_promoted_standby(pair, open_store):
    primary, standby, url = pair
    with pytest.raises(StateError, match="read-only") as refusal:
        open_store(standby.url("postgres"))
    assert "primary" in refusal.value.hint

    store = open_store(url)
    with store.lock(*WEB) as writer:
        commit(writer, "before")
        catch_up(standby, primary)
        # The old primary keeps its connections open, and refuses writes with 25006.
        primary.execute("ALTER SYSTEM SET default_transaction_read_only = on")
        primary.execute("SELECT pg_reload_conf()")
        eventually(lambda: primary.execute("SHOW transaction_read_only") == [("on",)])
        commit_during_outage(writer, standby.promote)
        primary.crash()
        commit(writer, "after")
        writer.verify()
    assert committed(store) == ["before", "during", "after"]


def test_a_run_stops_if_a_failover_loses_its_commits(pair, open_store):
    primary, standby, url = pair
    store = open_store(url)
    with store.lock(*WEB) as writer:
        commit(writer, "replicated")
        catch_up(standby, primary)
        standby.crash()
        commit(writer, "lost")
        primary.crash()
        standby.start()
        standby.promote()
        for step in (lambda: commit(writer, "after"), writer.verify):
            with pytest.raises(LeaseLost, match="lost this run's latest commits"):
                step()
    write(store, events=[event("next run")])
    assert committed(store) == ["replicated", "next run"]


def test_a_run_waits_for_galera_to_regain_its_quorum(open_store, caplog):
    with running(Galera()) as galera:
        store = open_store(url := galera.new_database())
        with store.lock(*WEB) as writer:
            commit(writer, "before")
            with galera.arbitrator():
                eventually(lambda: galera.status("cluster_size") == "2")
            eventually(lambda: galera.status("cluster_status") == "non-Primary")
            with pytest.raises(StateError, match="WSREP") as refusal:
                open_store(url)
            assert "has a quorum" in refusal.value.hint
            commit_during_outage(writer, galera.restore_quorum)
            writer.verify()
        assert committed(store) == ["before", "during"]

        with store.lock(*WEB) as writer:
            galera.execute("SET GLOBAL wsrep_reject_queries = ALL")
            commit_during_outage(
                writer, lambda: galera.execute("SET GLOBAL wsrep_reject_queries = NONE")
            )
        assert committed(store) == ["before", "during", "during"]
        store.close()
    assert [record.message for record in caplog.records if record.exc_info] == []


@pytest.mark.parametrize(
    ("version", "cause"), [("10.5.29-MariaDB", "10.5.29-MariaDB is too old"), ("5.7.10", "MySQL")]
)
def test_a_server_that_cannot_hold_a_lease_is_refused(mariadb, open_store, version, cause):
    """Debian has no old MariaDB, so the current server is told which version to report."""
    url = mariadb.new_database()
    mariadb.crash()
    mariadb.arguments = [f"--version={version}"]
    try:
        mariadb.start()
        with pytest.raises(StateError, match=cause) as refusal:
            open_store(url)
        assert "MariaDB 10.6 or later" in refusal.value.hint
        assert mariadb.execute(f"SHOW TABLES FROM {url.rpartition('/')[2]}") == []
    finally:
        mariadb.crash()
        mariadb.arguments = []
        mariadb.start()
