"""Predicts a project's networking objects after a plan.

An ID, address or CIDR that the cloud has yet to choose is a stand-in. A resource whose effect
depends on any other unknown value is listed in `StackObjects`, with the reason.
"""

from stoker.preview.prediction.stack import Prediction, regions_of, stored_objects

__all__ = ["Prediction", "regions_of", "stored_objects"]
