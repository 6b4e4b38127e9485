"""Makes Blender's meshes from some faces of one of ours."""

from typing import Any

import numpy as np
from flinders import _native

from .blender import TO_OURS, Array, bpy, flipped, unit
from .materials import material_for
from .source import Source


class MeshMaker:
    """It holds the arrays of a whole result in the source's own axes, of which each mesh takes a part."""

    def __init__(self, source: Source, shape: _native.Shape) -> None:
        linear = TO_OURS @ np.array(source.rotation.to_matrix()) * source.scale
        self.to_local = np.linalg.inv(linear).T
        self.points = shape.points().reshape(-1, 3)
        self.scratch = np.empty(len(self.points), np.int32)
        self.corners, sizes = shape.faces()
        self.sizes = sizes.astype(np.int32)
        self.starts = np.cumsum(self.sizes) - self.sizes
        known = {name: (domain, width) for name, domain, width in shape.attributes()}

        def on_corners(name: str) -> Array:
            domain, width = known[name]
            rows = shape.attribute(name).reshape(-1, width)
            return rows[self.corners] if domain == "point" else rows

        uv_names = {f"uv{at or ''}": name for at, name in enumerate(source.uv_names or ["UVMap"])}
        self.uvs = {name: flipped(on_corners(own)) for own, name in uv_names.items() if own in known}
        self.normals = unit(self.with_face_normals(on_corners("normal")) @ linear) if "normal" in known else None
        self.colors = on_corners("color") if "color" in known and known["color"][1] == 4 else None
        self.color_name = source.color_name or "Color"
        labels = shape.attribute("material") if "material" in known else np.full(len(sizes), -1)
        used, slots = np.unique(labels, return_inverse=True)
        self.slots = slots.astype(np.int32)
        self.materials = (
            [material_for(source, shape, int(label)) for label in used] if used.max(initial=-1) >= 0 else []
        )

    def with_face_normals(self, normals: Array) -> Array:
        """A normal of zero stands for that of the face, which is found by Newell's method."""
        is_missing = ~normals.any(axis=1, keepdims=True)
        if not is_missing.any():
            return normals
        following = np.arange(1, len(self.corners) + 1)
        following[self.starts + self.sizes - 1] = self.starts
        places = self.points[self.corners] - self.points[self.corners[self.starts]].repeat(self.sizes, axis=0)
        areas = np.add.reduceat(np.cross(places, places[following]), self.starts)
        return np.where(is_missing, unit(areas).repeat(self.sizes, axis=0), normals)

    def corners_of(self, faces: Array) -> Array:
        """The `faces` ascend, and are mostly one run."""
        if faces[-1] - faces[0] + 1 == len(faces):
            return np.arange(self.starts[faces[0]], self.starts[faces[-1]] + self.sizes[faces[-1]])
        sizes = self.sizes[faces]
        return np.asarray(np.repeat(self.starts[faces] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum()))

    def renumbered(self, corners: Array) -> tuple[Array, Array]:
        """The points that `corners` use, and the corners as indices into those. It needs no sorting."""
        places = np.arange(len(corners), dtype=np.int32)
        # Of the corners at one point, one is left in the table, and stands for it.
        self.scratch[corners] = places
        points = corners[self.scratch[corners] == places]
        self.scratch[points] = places[: len(points)]
        return points, self.scratch[corners]

    def box_centre(self, faces: Array) -> Array:
        points = self.points[self.corners[self.corners_of(faces)]]
        return np.asarray((points.min(axis=0) + points.max(axis=0)) / 2)

    def mesh(self, name: str, faces: Array, pivot: Array) -> Any:
        corners, sizes = self.corners_of(faces), self.sizes[faces]
        points, renumbered = self.renumbered(self.corners[corners])
        mesh = bpy.data.meshes.new(name)
        mesh.vertices.add(len(points))
        mesh.loops.add(len(corners))
        mesh.polygons.add(len(faces))
        attributes = mesh.attributes
        local = (self.points[points] - pivot) @ self.to_local
        attributes["position"].data.foreach_set("vector", local.astype(np.float32).ravel())
        attributes[".corner_vert"].data.foreach_set("value", renumbered)
        mesh.polygons.foreach_set("loop_start", (np.cumsum(sizes) - sizes).astype(np.int32))
        mesh.update(calc_edges=True)

        for material in self.materials:
            mesh.materials.append(material)
        if len(self.materials) > 1:
            attributes.new("material_index", "INT", "FACE").data.foreach_set("value", self.slots[faces])
        for uv_name, uvs in self.uvs.items():
            mesh.uv_layers.new(name=uv_name, do_init=False).uv.foreach_set("vector", uvs[corners].ravel())
        if self.colors is not None:
            layer = mesh.color_attributes.new(self.color_name, "FLOAT_COLOR", "CORNER")
            layer.data.foreach_set("color", self.colors[corners].ravel())
        if self.normals is None:
            attributes.new("sharp_face", "BOOLEAN", "FACE").data.foreach_set("value", np.ones(len(faces), bool))
        elif bpy.app.version >= (4, 5):
            attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER").data.foreach_set(
                "vector", self.normals[corners].ravel()
            )
        else:
            mesh.normals_split_custom_set(self.normals[corners])
        return mesh
