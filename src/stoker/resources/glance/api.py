"""Glance's one collection, and finding an image by name."""

from stoker.model.cloud import Collection
from stoker.resources.lookup import ByName

IMAGE = "image"
IMAGES = Collection(IMAGE, "/images", None, "images")

image = ByName("image", IMAGES, colon_prefix="eq:")
