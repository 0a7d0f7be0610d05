"""The services that `lab up` installs and starts only when it is given their names."""

from .process import Daemon
from .services import SERVICES as CORE
from .services import Service, api, command
from .settings import ETC, HOST, PORTS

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

OPTIONAL = {service.name: service for service in (METRICS, AODH)}

# Every service comes after its dependencies.
SERVICES = CORE | OPTIONAL
