"""A stand-in for Gnocchi and Prometheus, which Aodh reads. A test sets each metric's value.

    PUT /values/NAME    The body is a number. DELETE removes the value.

NAME is a Gnocchi metric's name or ID, or a Prometheus query without its labels. Resources,
search filters and labels are ignored.
"""

import re
import time

from flask import Flask, abort, request

AGGREGATIONS = ["count", "last", "max", "mean", "median", "min", "std", "sum"]
MAX_EVALUATION_PERIODS = 100

application = Flask(__name__)
values: dict[str, float] = {}


@application.put("/values/<path:name>")
def set_value(name):
    values[name] = float(request.get_data())
    return "", 204


@application.delete("/values/<path:name>")
def remove_value(name):
    values.pop(name, None)
    return "", 204


@application.get("/v1/capabilities/")
def capabilities():
    return {"aggregation_methods": AGGREGATIONS + [f"rate:{name}" for name in AGGREGATIONS]}


@application.get("/v1/resource/<_type>/<_id>/metric/<name>/measures")
def measures(_type, _id, name):
    if name not in values:
        return []
    now = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime())
    granularity = request.args.get("granularity", 60.0, type=float)
    return [[now, granularity, values[name]]] * MAX_EVALUATION_PERIODS


@application.post("/v1/aggregates")
def aggregates():
    first_metric = re.search(r"metric\W+([^\s'\",)]+)", str(request.json["operations"]))
    if not first_metric:
        abort(400)
    return {"measures": {"aggregated": measures(None, None, first_metric[1])}}


@application.get("/api/v1/labels")
@application.get("/api/v1/label/__name__/values")
def prometheus_labels():
    return {"status": "success", "data": []}


@application.get("/api/v1/query")
def prometheus_query():
    name = re.sub(r"\{.*?\}", "", request.args["query"])
    samples = [{"metric": {}, "value": [time.time(), str(values[name])]}] if name in values else []
    return {"status": "success", "data": {"resultType": "vector", "result": samples}}
