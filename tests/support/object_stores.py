"""Marks that run a lab test on the lab's Ceph gateways, as well as or instead of its Swift."""

import pytest

_GATEWAYS = [
    pytest.param(f"ceph/clouds-{name}.yaml", id=f"ceph-{name}", marks=pytest.mark.ceph)
    for name in ("default", "versioned")
]

on_each_gateway = pytest.mark.parametrize("lab_clouds", _GATEWAYS, indirect=True)
on_each_object_store = pytest.mark.parametrize(
    "lab_clouds", [pytest.param("clouds.yaml", id="swift"), *_GATEWAYS], indirect=True
)
