"""Meshes, and their arrays."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._calls import Result
from .errors import UsageError


def rows(name: str, values: ArrayLike, widths: Sequence[int], kinds: str) -> NDArray[Any]:
    """A table of numbers whose dtype is of one of these `kinds`. Without `widths` it may have any."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise UsageError(f"`{name}` is not a table of numbers: {error}") from None
    if array.size == 0:
        return np.zeros((0, widths[0] if widths else 3), np.uint32)
    if array.dtype.kind not in kinds:
        raise UsageError(f"`{name}` must hold {'real numbers' if 'f' in kinds else 'integers'}, not {array.dtype}")
    if array.ndim != 2 or (widths and array.shape[1] not in widths):
        raise UsageError(f"`{name}` must have the shape (n, {widths[0] if widths else 'k'}), not {array.shape}")
    return array


def flat(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    return np.ascontiguousarray(array, dtype).reshape(-1)


def polygons(faces: Any) -> tuple[NDArray[np.uint32], NDArray[np.uint32] | None]:
    """The point of each corner, and unless all are triangles, the size of each face."""
    if isinstance(faces, Sequence) and faces and all(isinstance(face, Sequence | np.ndarray) for face in faces):
        corners = rows("faces", [[point for face in faces for point in face]], (), "iu")
        sizes: NDArray[np.uint32] | None = np.array([len(face) for face in faces], np.uint32)
    else:
        corners = rows("faces", faces, (), "iu")
        sizes = None if corners.shape[1] == 3 else np.full(len(corners), corners.shape[1], np.uint32)
    if corners.dtype == np.int32:
        # What is negative becomes too large, and is refused with the rest.
        return flat(corners, np.int32).view(np.uint32), sizes
    if corners.size and (corners.min() < 0 or int(corners.max()) >= 2**32):
        raise UsageError("an index of `faces` is out of range")
    return flat(corners, np.uint32), sizes


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


class Attributes(Mapping[str, NDArray[Any]]):
    """A mesh's attributes by name. Each has a row for each point, corner or face, as `domain` says."""

    def __init__(self, shape: _native.Shape) -> None:
        self._shape, self._known = shape, {name: (domain, width) for name, domain, width in shape.attributes()}

    def __getitem__(self, name: str) -> NDArray[Any]:
        width, values = self._known[name][1], self._shape.attribute(name)
        return frozen(values if width == 1 else values.reshape(-1, width))

    def __contains__(self, name: object) -> bool:
        return name in self._known

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def domain(self, name: str) -> str:
        """ "point", "corner" or "face"."""
        return self._known[name][0]


class Mesh(Result):
    """Polygons over points, with attributes, selections and materials. It never changes; its arrays are read-only.

    `faces` has the shape (n, k), or is a list of lists. Points that no face uses are dropped. `normals`, `uvs` and
    `colors` have a row for each point: V runs down, as in glTF, and colours are linear, from 0 to 1.
    """

    facts: dict[str, Any]
    """What the node that made it said, such as `pieces`."""

    def __init__(
        self,
        points: ArrayLike,
        faces: ArrayLike | Sequence[Sequence[int]],
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        columns = []
        for name, values, widths in (("normal", normals, [3]), ("uv", uvs, [2]), ("color", colors, [4, 3])):
            if values is not None:
                table = rows(f"{name}s", values, widths, "fiu")
                table = np.pad(table, [(0, 0), (0, widths[0] - table.shape[1])], constant_values=1)
                if name == "normal":
                    table = table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-300)
                columns.append((name, widths[0], flat(table, np.float32)))
        self._shape = _native.Shape(flat(rows("points", points, [3], "fiu"), np.float64), *polygons(faces), columns)
        self.facts = {}

    @classmethod
    def _of(cls, shape: _native.Shape, facts: dict[str, Any]) -> "Mesh":
        mesh = cls.__new__(cls)
        mesh._shape, mesh.facts = shape, facts
        return mesh

    def _give(self, job: _native.Job, node: str) -> str:
        # Any node that gives a mesh can stand in for it.
        job.add(node, "box")
        job.give(node, self._shape)
        return node

    def _source(self) -> tuple[_native.Job, str, list[Any]]:
        job = _native.Job()
        return job, self._give(job, "mesh"), []

    @property
    def points(self) -> NDArray[np.float64]:
        """(n, 3)."""
        return frozen(self._shape.points().reshape(-1, 3))

    @property
    def faces(self) -> NDArray[np.uint32] | list[NDArray[np.uint32]]:
        """The points of each face: (n, k), or a list if the faces differ in size."""
        corners, sizes = map(frozen, self._shape.faces())
        if len(sizes) and (sizes != sizes[0]).any():
            return np.split(corners, np.cumsum(sizes)[:-1])
        return corners.reshape(-1, int(sizes[0]) if len(sizes) else 3)

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """The points of the faces' triangles, face by face: (n, 3)."""
        return frozen(self._shape.faces()[0][self._shape.triangulation()].reshape(-1, 3))

    @property
    def attributes(self) -> Attributes:
        """Such as `piece`, `part`, `material`, `normal`, `uv` and `color`."""
        return Attributes(self._shape)

    @property
    def parts(self) -> list[str]:
        """The names that the attribute `part` numbers."""
        return self._shape.names()[0]

    @property
    def materials(self) -> list[str]:
        """The names that the attribute `material` numbers."""
        return self._shape.names()[1]

    def selected(self, *names: str) -> NDArray[np.bool_]:
        """Whether each face is in any of these selections, which may be patterns such as "piece_1*"."""
        return frozen(self._shape.select(list(names)))

    def info(self) -> dict[str, Any]:
        """Its counts and measures, as `flinders info --json` gives them."""
        return dict(self._end("info", {})["facts"])

    @classmethod
    def from_trimesh(cls, mesh: Any) -> "Mesh":
        """Takes the points, the faces, and the UVs or the colours of the vertices. For materials, go through a GLB."""
        uvs = getattr(mesh.visual, "uv", None)
        levels = np.asarray(mesh.visual.vertex_colors) / 255 if mesh.visual.kind == "vertex" else None
        if levels is not None:
            levels[:, :3] = np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)[:, :3]
        return cls(mesh.vertices, mesh.faces, uvs=None if uvs is None else (0, 1) + uvs * (1, -1), colors=levels)

    def to_trimesh(self) -> Any:
        """Its points and triangles, with the attributes of its faces. For materials and UVs, go through a GLB."""
        counts, attributes = self._shape.faces()[1] - 2, self.attributes
        of_faces = {
            name: own.repeat(counts, 0) for name, own in attributes.items() if attributes.domain(name) == "face"
        }
        trimesh = import_module("trimesh")
        return trimesh.Trimesh(self.points.copy(), self.triangles.astype(int), face_attributes=of_faces, process=False)

    def __getstate__(self) -> tuple[bytes, dict[str, Any]]:
        return self._shape.to_bytes(), self.facts

    def __setstate__(self, state: tuple[bytes, dict[str, Any]]) -> None:
        self._shape, self.facts = _native.Shape.from_bytes(state[0]), state[1]

    def __repr__(self) -> str:
        return "<flinders.Mesh: {:,} points, {:,} faces>".format(*self._shape.counts())

    def _repr_png_(self) -> bytes:
        return self._picture(size="640x400", color_by="piece" if "piece" in self.attributes else None)
