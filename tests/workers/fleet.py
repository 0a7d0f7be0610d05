"""A whole deployment as real processes: Temporal, a served sandbox, services and workers.

Every write is traced to the process that made it. A trigger notes the database's, and the cloud's
pass through a relay that each worker has for its proxy.
"""

import json
import os
import re
import signal
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import psycopg
import yaml

from tests.api.service import Client, eventually, send, sign_in_body
from tests.support.ports import free_port

_AUDIT = """
CREATE SCHEMA audit;
CREATE TABLE audit.writes (who text, what text);
CREATE FUNCTION audit.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO audit.writes VALUES (current_setting('application_name'), TG_TABLE_NAME);
    RETURN NULL;
END $$;
"""
_TRIGGER = """
CREATE TRIGGER audited AFTER INSERT OR UPDATE OR DELETE ON {}
FOR EACH ROW EXECUTE FUNCTION audit.note()
"""
_AUDITED = ("stacks", "details", "instances", "operations", "events", "messages", "documents")
_WRITE = re.compile(rb"(?:POST|PUT|PATCH|DELETE) http://\S+")


class Process(subprocess.Popen):
    def __init__(self, folder, name, command, environment=None):
        self.name, self.log = name, folder / f"{name}.log"
        with self.log.open("a") as log:
            super().__init__(command, stdout=log, stderr=log, env=environment)

    def says(self, words):
        eventually(lambda: self.poll() is not None or words in self.log.read_text())
        assert words in self.log.read_text(), self.log.read_text()
        return self

    def lines(self):
        """A kill may cut the last line short."""
        lines = self.log.read_text().splitlines()
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]

    def end(self):
        self.kill()
        self.wait()


class Relay(socketserver.ThreadingTCPServer):
    """An HTTP proxy for one port, which records the writes."""

    daemon_threads, request_queue_size = True, 1024

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), self._relay)
        self.writes, self._port = [], port
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def _relay(self, client, *_):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as cloud:
            threading.Thread(target=self._pump, args=[cloud, client, []], daemon=True).start()
            self._pump(client, cloud, self.writes)

    @staticmethod
    def _pump(source, sink, writes):
        with suppress(OSError):
            while data := source.recv(2**16):
                writes += [each for each in _WRITE.findall(data) if b"/auth/tokens" not in each]
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Fleet:
    def __init__(self, folder, state):
        self.folder, self.state = folder, state
        self.services, self.workers, self._everyone = [], [], []
        self.temporal_port, self._cloud_port = free_port(), free_port()
        self._database = psycopg.connect(state, autocommit=True)

    def start(self, services, workers):
        self.start_temporal()
        assert self.stoker("init", "state", "init").wait(60) == 0
        clouds = self.folder / "clouds.yaml"
        listen = f"--listen=127.0.0.1:{self._cloud_port}"
        words = ["sandbox", "serve", "--throwaway", listen, f"--clouds-yaml={clouds}"]
        self.sandbox = self.stoker("sandbox", *words).says("The sandbox is at")
        self._clouds = yaml.safe_load(clouds.read_text())["clouds"]
        self.urls = [f"http://127.0.0.1:{free_port()}" for _ in range(services)]
        for url in self.urls:
            self.add_service(url)
        for _ in range(workers):
            self.add_worker()
        for worker in self.workers:
            worker.says('"working"')
        self._admin, self._member = self._sign_in("sandbox-admin"), self._sign_in("sandbox")
        self.clients = [Client(url, *self._member) for url in self.urls]
        unlimited = {"quota": dict.fromkeys(("network", "subnet", "port"), -1)}
        self._neutron("PUT", f"/quotas/{self.clients[0].project_id}", unlimited)

    def close(self):
        for process in self._everyone:
            process.end()
        for worker in self.workers:
            worker.relay.shutdown()
            worker.relay.server_close()
        self._database.close()

    @property
    def options(self):
        return [f"--temporal=127.0.0.1:{self.temporal_port}", f"--guest-url={self.urls[0]}"]

    def start_temporal(self):
        """It keeps its workflows in a file, so they survive a restart."""
        command = f"temporal server start-dev --headless --ip 127.0.0.1 --port {self.temporal_port}"
        storage = [f"--sqlite-pragma={each}" for each in ("journal_mode=WAL", "synchronous=OFF")]
        storage.append(f"--db-filename={self.folder}/temporal.db")
        self.temporal = Process(self.folder, "temporal", [*command.split(), *storage])
        self._everyone.append(self.temporal)

    def add_service(self, url):
        name, listen = f"service{len(self.services)}", f"--listen={urlsplit(url).netloc}"
        self.services.append(self.stoker(name, "serve", listen, *self.options).says('"listening"'))

    def add_worker(self, *options):
        relay = Relay(self._cloud_port)
        proxy = {"http_proxy": f"http://127.0.0.1:{relay.server_address[1]}"}
        worker = self.stoker(
            f"worker{len(self.workers)}", "worker", *self.options, *options, **proxy
        )
        worker.relay = relay
        self.workers.append(worker)
        return worker

    def stoker(self, name, *words, **variables):
        kept = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith(("OS_", "STOKER_")) and not key.lower().endswith("_proxy")
        }
        ours = {
            "STOKER_STATE": f"{self.state}?application_name={name}",
            "STOKER_KEY_FILE": str(self.folder / "state.key"),
            "OS_CLIENT_CONFIG_FILE": str(self.folder / "clouds.yaml"),
            "OS_CLOUD": "sandbox-alt",
        }
        command = [sys.executable, "-m", "stoker", *words]
        self._everyone.append(Process(self.folder, name, command, kept | ours | variables))
        return self._everyone[-1]

    def sql(self, statement, *values):
        return self._database.execute(statement, values or None).fetchall()

    def leases(self, *workers):
        """The names of the live leases that these workers hold."""
        live = "SELECT name, runner FROM leases WHERE expires_at > extract(epoch FROM now())"
        marks = [f"pid {worker.pid}," for worker in workers]
        return {name for name, who in self.sql(live) if any(each in who for each in marks)}

    def unclaimed(self, worker):
        """How many of the worker's leases, live or expired, nobody has taken over."""
        count = "SELECT count(*) FROM leases WHERE runner LIKE %s AND expires_at > 0"
        return self.sql(count, f"%pid {worker.pid},%")[0][0]

    def busiest(self):
        return max(self.workers, key=lambda each: len(self.leases(each)))

    def jobs(self):
        return self.sql("SELECT count(*) FROM documents WHERE kind = 'order'")[0][0]

    def is_idle(self):
        """A job is removed before the trusts that it has dropped are deleted."""
        return not self.sql("SELECT 1 FROM documents WHERE kind IN ('order', 'trust_intent')")

    def audit(self):
        """From now on, record who writes each row."""
        for statement in (_AUDIT, *map(_TRIGGER.format, _AUDITED)):
            self._database.execute(statement)

    def stop_auditing(self):
        self._database.execute("DROP SCHEMA audit CASCADE")

    def compact(self):
        self._database.execute("VACUUM FULL")

    def writes_of(self, worker):
        """How many rows, and how many requests to the cloud."""
        rows = self.sql("SELECT count(*) FROM audit.writes WHERE who = %s", worker.name)[0][0]
        return rows, len(worker.relay.writes)

    def freeze(self, worker):
        worker.send_signal(signal.SIGSTOP)

    def wake(self, worker):
        worker.send_signal(signal.SIGCONT)

    def states(self):
        """The state of every stack that is not deleted, by name."""
        stacks = self.clients[-1].get("/stacks")["stacks"]
        return {each["stack_name"]: each["stack_status"] for each in stacks}

    def objects(self):
        """How many of each kind the project has in the cloud."""
        ours = f"project_id={self.clients[0].project_id}"
        kinds = ("networks", "subnets", "ports")
        found = {kind: len(self._neutron("GET", f"/{kind}?{ours}")[kind]) for kind in kinds}
        url = self._clouds["sandbox"]["auth"]["auth_url"] + "/OS-TRUST/trusts"
        trusts = send("GET", url, None, {"X-Auth-Token": self._admin[0]}).json["trusts"]
        return found | {"trusts": len(trusts)}

    def bugs(self):
        """The tracebacks in the logs."""
        lines = [line for each in (*self.services, *self.workers) for line in each.lines()]
        return [line["traceback"] for line in lines if "traceback" in line]

    def _sign_in(self, cloud):
        auth = self._clouds[cloud]["auth"]
        reply = send("POST", f"{auth['auth_url']}/auth/tokens", sign_in_body(auth))
        return reply.headers["X-Subject-Token"], reply.json["token"]

    def _neutron(self, method, path, body=None):
        token, about = self._admin
        [service] = [each for each in about["catalog"] if each["type"] == "network"]
        url = f"{service['endpoints'][0]['url'].rstrip('/')}/v2.0{path}"
        reply = send(method, url, body, {"X-Auth-Token": token})
        assert reply.status == 200, reply.body
        return reply.json
