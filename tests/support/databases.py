"""Throwaway PostgreSQL and MariaDB servers, from the system's packages.

Import the fixtures `postgresql` and `mariadb` into a conftest. Mark tests that use them `servers`.
`server.new_database()` gives a URL for STOKER_STATE.
"""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.ports import free_port

PASSWORD = "hunter2-of-the-tests"


def program(name, package):
    folders = [*sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin"))), "/usr/sbin"]
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *folders]))
    return path or pytest.skip(f"needs {name}: install the package {package}")


class Server:
    def __init__(self):
        if not find_spec(self.driver):
            pytest.skip(f"needs the driver: install stoker[{self.scheme}]")
        self.port = free_port()
        self.home = Path(tempfile.mkdtemp(prefix=f"stoker-{self.scheme}-"))
        self._numbers = itertools.count()
        self.arguments = []  # Added to the server's command line.
        self._process = None
        self._options = {"cwd": self.home, "stderr": subprocess.STDOUT}
        # Neither server will run as root.
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.home, nobody.pw_uid, nobody.pw_gid)
            self._options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def url(self, database, driver=""):
        return f"{self.scheme}{driver}://stoker:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"state{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        log = self.home / "log"
        with log.open("ab") as output:
            command = [*self._command(), *self.arguments]
            self._process = subprocess.Popen(command, stdout=output, **self._options)
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return self.execute("SELECT 1")
            except import_module(self.driver).OperationalError:
                time.sleep(0.05)
        raise RuntimeError(f"{self.scheme} did not start:\n{log.read_text()}")

    def crash(self):
        """Stop with no orderly shutdown, so that the next start has to recover."""
        if self._process:
            self._process.send_signal(self.crash_signal)
            self._process.wait()

    def serve(self):
        try:
            self._install()
            self.start()
            yield self
        finally:
            self.crash()
            shutil.rmtree(self.home)

    def _install(self):
        done = subprocess.run(self._installer(), stdout=subprocess.PIPE, **self._options)
        assert done.returncode == 0, done.stdout.decode()

    def execute(self, statement):
        """Uses the bare driver, because Galera with no quorum refuses SQLAlchemy's setup."""
        login = {"host": "127.0.0.1", "port": self.port, "user": "stoker", "password": PASSWORD}
        connect = import_module(self.driver).connect
        with connect(**login, **self.login_options, autocommit=True) as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else None


class PostgreSQL(Server):
    scheme, driver, first_database = "postgresql", "psycopg", "postgres"
    crash_signal = signal.SIGQUIT
    login_options = {"dbname": "postgres"}

    def _installer(self):
        (self.home / "password").write_text(PASSWORD)
        options = "-D data -U stoker -A password --pwfile=password -E UTF8 --no-locale --no-sync"
        return [program("initdb", "postgresql"), *options.split()]

    def _command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories= -F"
        return [program("postgres", "postgresql"), *options.split()]


class MariaDB(Server):
    scheme, driver, first_database = "mariadb", "pymysql", "mysql"
    crash_signal = signal.SIGKILL
    login_options = {"ssl_disabled": True}

    def _common(self):
        return ["--no-defaults", f"--datadir={self.home}/data", "--innodb-log-file-size=16M"]

    def _installer(self):
        (self.home / "init.sql").write_text(
            f"GRANT ALL ON *.* TO stoker@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )
        return [program("mariadb-install-db", "mariadb-server"), *self._common(), "--skip-test-db"]

    def _command(self):
        return [
            program("mariadbd", "mariadb-server"),
            *self._common(),
            *f"--bind-address=127.0.0.1 --port={self.port} --skip-name-resolve --skip-ssl".split(),
            f"--socket={self.home}/socket",
            f"--init-file={self.home}/init.sql",
        ]


@pytest.fixture(scope="session")
def postgresql():
    yield from PostgreSQL().serve()


@pytest.fixture(scope="session")
def mariadb():
    yield from MariaDB().serve()
