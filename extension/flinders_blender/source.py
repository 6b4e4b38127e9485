"""Reads an object, as its modifiers leave it, into a mesh of flinders."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flinders import _native

from .blender import TO_OURS, Array, flipped, unit, values


@dataclass
class Source:
    """The mesh is in the world's space. Its pieces get the object's rotation and scale again."""

    object: Any
    shape: _native.Shape
    rotation: Any
    scale: Array
    # By the names that the mesh has for them.
    materials: dict[str, Any]
    uv_names: list[str]
    color_name: str | None


def welded(mesh: Any) -> tuple[Array, Array]:
    """Its points and corners, with open borders joined where they meet exactly. An importer leaves a model in patches
    wherever its normals or UVs have a seam. Closed shells that touch stay apart."""
    points = values(mesh.vertices, "co", 3, np.float32)
    uses = np.bincount(values(mesh.loops, "edge_index", 1, np.int32), minlength=len(mesh.edges))
    border = np.unique(values(mesh.edges, "vertices", 2, np.int32)[uses == 1])
    _, firsts, places = np.unique(points[border], axis=0, return_index=True, return_inverse=True)
    target = np.arange(len(points))
    target[border] = border[firsts[places.ravel()]]
    used, corners = np.unique(target[values(mesh.loops, "vertex_index", 1, np.int32)], return_inverse=True)
    return points[used], corners


def read(original: Any, depsgraph: Any) -> Source:
    mesh = original.evaluated_get(depsgraph).data
    matrix = np.array(original.matrix_world)
    linear = TO_OURS @ matrix[:3, :3]
    if not mesh.polygons or np.linalg.det(linear) == 0:
        raise ValueError(f"{original.name} has no faces, or a scale of 0")
    points, corners = welded(mesh)
    points = points @ linear.T + TO_OURS @ matrix[:3, 3]
    sizes = values(mesh.polygons, "loop_total", 1, np.int32)
    order = np.arange(len(corners))
    if np.linalg.det(linear) < 0:
        # A mirror turns the faces inside out, so each one's corners are reversed.
        order = np.repeat(2 * np.cumsum(sizes) - sizes - 1, sizes) - order

    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
    columns = {f"uv{at or ''}": flipped(values(layer.uv, "vector", 2, np.float32)) for at, layer in enumerate(layers)}
    if mesh.normals_domain != "FACE":
        columns["normal"] = unit(values(mesh.corner_normals, "vector", 3, np.float32) @ np.linalg.inv(linear))
    colors = mesh.color_attributes.active_color
    if colors:
        levels = values(colors.data, "color", 4, np.float32)
        columns["color"] = levels[corners] if colors.domain == "POINT" else levels

    slots = [slot.material for slot in original.material_slots]
    materials = {own.name_full: own for own in slots if own}
    label_of_slot = np.array([list(materials).index(own.name_full) if own else -1 for own in slots] or [-1], np.int32)
    labels = label_of_slot[values(mesh.polygons, "material_index", 1, np.int32).clip(0, len(label_of_slot) - 1)]

    bare = _native.Shape(points.ravel(), corners[order].astype(np.uint32), sizes.astype(np.uint32), [])
    shape = bare.dressed(
        [(name, own.shape[1], own[order].ravel()) for name, own in columns.items()], list(materials), labels
    )
    _, rotation, scale = original.matrix_world.decompose()
    uv_names = [layer.name for layer in layers]
    return Source(original, shape, rotation, np.abs(scale), materials, uv_names, colors.name if colors else None)
