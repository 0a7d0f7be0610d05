"""Prometheus metrics. They name no project or stack, since anybody may read them."""

import prometheus_client as prometheus

from stoker.api.gateway import AccessRecord
from stoker.api.http import ApiRequest, ApiResponse
from stoker.model.progress import Outcome
from stoker.service.app import ServiceApp

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_OPERATION_BUCKETS = (0.1, 1, 5, 15, 60, 300, 900, 3600)


class Metrics:
    def __init__(self, app: ServiceApp) -> None:
        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self._requests = prometheus.Counter(
            "stoker_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._request_seconds = prometheus.Histogram(
            "stoker_request_seconds", "Time to answer.", ["method", "route"], registry=registry
        )
        self._operation_seconds = prometheus.Histogram(
            "stoker_operation_seconds",
            "Operations that this process has ended, by how they ended.",
            ["state"],
            buckets=_OPERATION_BUCKETS,
            registry=registry,
        )
        unfinished = prometheus.Gauge(
            "stoker_operations_unfinished", "Accepted, and waiting or running.", registry=registry
        )
        unfinished.set_function(app.jobs.count)

    def count_request(self, access: AccessRecord) -> None:
        method = access.method if access.method in _METHODS else "other"
        self._requests.labels(method, access.route, access.status).inc()
        self._request_seconds.labels(method, access.route).observe(access.seconds)

    def count_outcome(self, outcome: Outcome) -> None:
        self._operation_seconds.labels(outcome.state).observe(outcome.seconds)

    def page(self, request: ApiRequest) -> ApiResponse:
        return ApiResponse(
            200, prometheus.generate_latest(self._registry), "text/plain; version=0.0.4"
        )
