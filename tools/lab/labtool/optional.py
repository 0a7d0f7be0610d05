"""The services that `lab up` installs and starts only when it is given their names."""

from . import seed
from .process import Daemon
from .services import SERVICES as CORE
from .services import Service, api, command, worker
from .settings import ETC, HOST, PORTS, RUNTIME, venv_bin

METRICS = Service(
    "metrics",
    needs=["keystone"],
    catalog=("metric", ""),
    daemons=[api("metrics", "lab_metrics")],
)

# Aodh's token middleware reads only ~/aodh.conf and the system's folders.
_AODH_ENV = {"HOME": str(ETC), "PROMETHEUS_HOST": HOST, "PROMETHEUS_PORT": str(PORTS["metrics"])}

AODH = Service(
    "aodh",
    packages=["aodh"],
    needs=["mariadb", "rabbitmq", "keystone", "metrics"],
    templates=["aodh.conf"],
    databases=["aodh"],
    setup=[command("aodh-dbsync")],
    catalog=("alarming", ""),
    daemons=[
        api("aodh", "aodh.wsgi.api", **_AODH_ENV),
        Daemon("aodh-notifier", command("aodh-notifier"), _AODH_ENV, log_line="Run service"),
        Daemon("aodh-evaluator", command("aodh-evaluator"), _AODH_ENV,
               log_line="initiating evaluation cycle"),
    ],
)  # fmt: skip

GLANCE_IMPORT = Service(
    "glance-import",
    extends="glance",
    needs=["glance"],
    daemons=[api("downloads", "lab_downloads")],
)

NEUTRON_PLUGINS = Service(
    "neutron-plugins",
    extends="neutron",
    packages=["neutron-vpnaas", "neutron-fwaas", "networking-sfc", "tap-as-a-service",
              "networking-l2gw"],
    needs=["neutron"],
    setup=[command("neutron-db-manage", "upgrade", "heads")],
    daemons=[],
)  # fmt: skip

MANILA = Service(
    "manila",
    packages=["manila"],
    needs=["mariadb", "rabbitmq", "keystone", "neutron"],
    templates=["manila.conf"],
    databases=["manila"],
    setup=[command("manila-manage", "db", "sync")],
    catalog=("sharev2", "/v2"),
    daemons=[
        api("manila", "manila.wsgi.api", "--config-file", ETC / "manila.conf"),
        worker("manila-scheduler", "Starting manila-scheduler node"),
        worker("manila-share", "Finished initialization of driver"),
    ],
)

MISTRAL = Service(
    "mistral",
    packages=["mistral"],
    needs=["mariadb", "rabbitmq", "keystone"],
    templates=["mistral.conf"],
    databases=["mistral"],
    setup=[command("mistral-db-manage", "upgrade", "head")],
    catalog=("workflowv2", "/v2"),
    daemons=[
        api("mistral", "mistral.wsgi", HOME=ETC),
        Daemon("mistral-engine", command("mistral-server", "--server", "engine"),
               log_line="Engine server started"),
    ],
)  # fmt: skip

ZAQAR = Service(
    "zaqar",
    packages=["zaqar", "redis"],
    debian_packages={"redis-server": "/usr/bin/redis-server"},
    needs=["mariadb", "keystone"],
    templates=["zaqar.conf", "redis.conf"],
    databases=["zaqar"],
    setup=[command("zaqar-sql-db-manage", "upgrade", "head")],
    catalog=("messaging", ""),
    daemons=[
        Daemon("zaqar-redis", ["redis-server", ETC / "redis.conf"], port=PORTS["redis"]),
        api("zaqar", "zaqar.transport.wsgi.app", HOME=ETC),
    ],
)

IRONIC = Service(
    "ironic",
    packages=["ironic"],
    needs=["mariadb", "keystone"],
    templates=["ironic.conf"],
    databases=["ironic"],
    setup=[command("ironic-dbsync", "create_schema")],
    catalog=("baremetal", ""),
    daemons=[Daemon("ironic", command("ironic"), port=PORTS["ironic"], http_path="/")],
    seed=seed.ironic,
)

BLAZAR = Service(
    "blazar",
    packages=["blazar"],
    needs=["mariadb", "rabbitmq", "keystone", "nova"],
    templates=["blazar.conf"],
    databases=["blazar"],
    setup=[command("blazar-db-manage", "upgrade", "head")],
    catalog=("reservation", "/v1"),
    daemons=[
        Daemon("blazar-manager",
               [venv_bin("python"), RUNTIME / "run_blazar_manager.py",
                "--config-file", ETC / "blazar.conf"],
               log_line="Selected multiprocessing start method"),
        api("blazar", "blazar_wsgi", HOME=ETC, OS_BLAZAR_CONFIG_DIR=ETC),
    ],
    seed=seed.blazar,
    seed_every_start=True,
)  # fmt: skip

MAGNUM = Service(
    "magnum",
    packages=["magnum"],
    needs=["mariadb", "rabbitmq", "keystone", "neutron", "glance", "nova"],
    templates=["magnum.conf"],
    databases=["magnum"],
    setup=[command("magnum-db-manage", "upgrade")],
    catalog=("container-infra", "/v1"),
    daemons=[
        worker("magnum-conductor", "Starting server in PID"),
        api("magnum", "magnum.wsgi.api", "--config-file", ETC / "magnum.conf"),
    ],
    seed=seed.magnum,
    seed_every_start=True,
)

OPTIONAL = {
    service.name: service
    for service in (METRICS, AODH, GLANCE_IMPORT, NEUTRON_PLUGINS, MANILA, MISTRAL, ZAQAR, IRONIC,
                    BLAZAR, MAGNUM)
}  # fmt: skip

# Every service comes after its dependencies.
SERVICES = CORE | OPTIONAL
