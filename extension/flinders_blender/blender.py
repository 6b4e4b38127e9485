"""Blender's modules, which have no types, and the turn between its axes and ours."""

from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

bpy: Any = import_module("bpy")
mathutils: Any = import_module("mathutils")

Array: TypeAlias = NDArray[Any]

# Takes a column vector with Z up to one with Y up.
TO_OURS = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def values(collection: Any, field: str, width: int, dtype: type) -> Array:
    """One field of all the items, with a row for each."""
    flat: Array = np.empty(width * len(collection), dtype)
    collection.foreach_get(field, flat)
    return flat.reshape(-1, width) if width > 1 else flat


def flipped(uvs: Array) -> Array:
    """V runs up in Blender, and down in flinders."""
    return np.asarray(uvs * (1, -1) + (0, 1), np.float32)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30), np.float32)
