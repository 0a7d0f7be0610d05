"""Throwaway PgBouncer, PostgreSQL standby and Galera servers, from the system's packages."""

import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.databases import PASSWORD, MariaDB, PostgreSQL, program
from tests.support.ports import free_port

_GALERA = Path("/usr/lib/galera/libgalera_smm.so")


def running(server):
    return contextmanager(server.serve)()


class PgBouncer(PostgreSQL):
    """In transaction mode, with so few server connections that clients share them."""

    crash_signal = signal.SIGKILL

    def __init__(self, upstream):
        super().__init__()
        self._upstream = upstream

    def _install(self):
        (self.home / "users").write_text(f'"stoker" "{PASSWORD}"\n')
        (self.home / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._upstream.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = plain\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )

    def _command(self):
        return [program("pgbouncer", "pgbouncer"), "pgbouncer.ini"]


class Standby(PostgreSQL):
    def __init__(self, primary):
        super().__init__()
        self._primary = primary

    def _installer(self):
        options = "-D data --write-recovery-conf --checkpoint=fast --no-sync --no-manifest"
        source = f"--dbname={self._primary.url('postgres')}"
        return [program("pg_basebackup", "postgresql"), source, *options.split()]

    def promote(self):
        assert self.execute("SELECT pg_promote()") == [(True,)]


class Galera(MariaDB):
    """One node. With an arbitrator it has half of the votes, which is not a quorum."""

    def __init__(self):
        if not _GALERA.exists():
            pytest.skip("needs Galera: install the package galera-4")
        self._garbd = program("garbd", "galera-arbitrator-4")
        super().__init__()
        self._group_port = free_port()
        options = f"gcache.size=8M;ist.recv_addr=127.0.0.1:{free_port()}"
        self.arguments = [
            "--binlog-format=ROW",
            "--wsrep-on=ON",
            f"--wsrep-provider={_GALERA}",
            "--wsrep-cluster-name=tests",
            "--wsrep-cluster-address=gcomm://",
            f"--wsrep-node-address=127.0.0.1:{self._group_port}",
            f"--wsrep-provider-options={_group_options(self._group_port)};{options}",
        ]

    def status(self, name):
        return self.execute(f"SHOW STATUS LIKE 'wsrep_{name}'")[0][1]

    @contextmanager
    def arbitrator(self):
        """The arbitrator is killed when the block ends, so that it cannot hand over its vote."""
        address = f"gcomm://127.0.0.1:{self._group_port}"
        command = [self._garbd, "-g", "tests", "-a", address, "-o", _group_options(free_port())]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, **self._options) as process:
            try:
                yield
            finally:
                process.kill()

    def restore_quorum(self):
        self.execute("SET GLOBAL wsrep_provider_options = 'pc.bootstrap=YES'")


def _group_options(port):
    listen = f"base_host=127.0.0.1;base_port={port};gmcast.listen_addr=tcp://127.0.0.1:{port}"
    return f"{listen};evs.suspect_timeout=PT3S"
