"""The benchmark's models. They are the same on every machine: numpy's legacy random streams never change."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Faces = NDArray[np.int64]
Model = tuple[Points, Faces]
TRIANGLE = np.dtype([("size", "u1"), ("corners", "<i4", 3)])


def cells(count: int) -> Points:
    """The first places of the least cubic grid that has so many."""
    side = int(np.ceil(count ** (1 / 3)))
    return np.indices((side,) * 3).reshape(3, -1).T[:count].astype(float)


def ring(around: int, across: int) -> Model:
    grid = np.arange(around * across).reshape(around, across)
    turn, tube = (
        2 * np.pi * steps.ravel() / count for steps, count in zip(np.indices(grid.shape), grid.shape, strict=True)
    )
    reach = 0.32 + 0.12 * np.cos(tube)
    quads = np.column_stack([np.roll(grid, shift, (0, 1)).ravel() for shift in ((0, 0), (-1, 0), (-1, -1), (0, -1))])
    points = np.column_stack([reach * np.cos(turn), reach * np.sin(turn), 0.12 * np.sin(tube)])
    return points, np.vstack([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])


def kit(scale: int) -> Model:
    """A million triangles in 10,000 rings of many sizes, with the faces in random order."""
    random, count = np.random.RandomState(1), 10_000 * scale
    wanted, sizes = random.lognormal(np.log(48), 1.2, count).clip(18), random.uniform(0.4, 1, count)
    across = [max(3, round((faces / 4) ** 0.5)) for faces in wanted]
    rings = [ring(max(3, round(faces / 2 / sides)), sides) for faces, sides in zip(wanted, across, strict=True)]
    firsts = np.cumsum([0] + [len(points) for points, _ in rings])
    faces = np.vstack([own + first for (_, own), first in zip(rings, firsts, strict=False)])
    points = np.vstack([own * size + cell for (own, _), size, cell in zip(rings, sizes, cells(count), strict=True)])
    return points, faces[random.permutation(len(faces))]


def dust(scale: int) -> Model:
    """200,000 tetrahedra."""
    count = 200_000 * scale
    sizes = np.random.RandomState(2).uniform(0.05, 0.3, count)
    tips = np.array([signs for signs in product((1, -1), repeat=3) if np.prod(signs) > 0])
    points = np.multiply.outer(sizes, tips) + cells(count)[:, np.newaxis]
    faces = np.add.outer(np.arange(0, 4 * count, 4), [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]])
    return points.reshape(-1, 3), faces.reshape(-1, 3)


def blob(triangles: int) -> Model:
    """A divided octahedron, blown up into one closed surface with lobes and bumps."""
    steps = round((triangles / 8) ** 0.5)
    starts = np.indices((steps, steps)).reshape(2, -1).T
    upright, inverted = ([[0, 0], [1, 0], [0, 1]], steps), ([[1, 0], [1, 1], [0, 1]], steps - 1)
    flat = np.vstack([starts[starts.sum(1) < limit, np.newaxis] + shape for shape, limit in (upright, inverted)])
    side = np.dstack([flat, steps - flat.sum(2)])
    sides = [side * signs if np.prod(signs) > 0 else side[:, ::-1] * signs for signs in product((1, -1), repeat=3)]
    corners, width = np.vstack(sides).reshape(-1, 3), 2 * steps + 1
    firsts, faces = np.unique(corners @ [width * width, width, 1], return_index=True, return_inverse=True)[1:]
    out = corners[firsts] / np.linalg.norm(corners[firsts], axis=1)[:, np.newaxis]
    lobes, bumps = np.sin(4 * out + [1, 2, 3]), np.sin([15, 17, 13] * out + [0, 1, 2])
    return out * (1 + 0.35 * lobes.prod(1) + 0.05 * bumps.prod(1))[:, np.newaxis], faces.reshape(-1, 3)


def heap(shells: int, triangles: int) -> Model:
    """Blobs on a lattice about the origin, each through its neighbours."""
    points, faces = blob(triangles)
    places = 1.7 * cells(shells) + np.random.RandomState(5).uniform(-0.2, 0.2, (shells, 3))
    places -= places.mean(0)
    firsts = len(points) * np.arange(shells)
    return np.vstack([points + place for place in places]), np.vstack([faces + first for first in firsts])


def turned(outline: list[tuple[float, float]], sides: int = 48) -> Model:
    """A closed outline of radii and heights, turned about the y axis."""
    radii, heights = np.array(outline).T
    angles = 2 * np.pi * np.arange(sides)[:, np.newaxis] / sides
    points = np.dstack([radii * np.cos(angles), heights + 0 * angles, radii * np.sin(angles)]).reshape(-1, 3)
    points, welded = np.unique(points + 0.0, axis=0, return_inverse=True)
    faces = welded[ring(sides, len(outline))[1][:, ::-1]]
    return points, faces[(faces != np.roll(faces, 1, axis=1)).all(1)]


MODELS: dict[str, Callable[[int], Model]] = {
    "kit": kit,
    "dust": dust,
    "blob10k": lambda scale: blob(10**4 * scale),
    "blob100k": lambda scale: blob(10**5 * scale),
    "blob1m": lambda scale: blob(10**6 * scale),
    "heap": lambda scale: heap(27 * scale, 4_000),
    "knot": lambda scale: heap(8, 12_500 * scale),
    "cup": lambda _: turned([(0, 0), (0.4, 0), (0.5, 1), (0.45, 1), (0.36, 0.05), (0, 0.05)]),
    "pipe": lambda _: turned([(0.4, 0), (0.5, 0), (0.5, 2), (0.4, 2)]),
    "ring": lambda _: ring(48, 24),
}


def sites(points: Points, count: int) -> Points:
    """Random places in a blob, each between its middle and one of its points."""
    random = np.random.RandomState(3)
    chosen = points[random.randint(len(points), size=count)]
    return np.asarray(chosen * np.cbrt(random.uniform(0, 0.95, count))[:, np.newaxis])


def rocks(count: int) -> Iterator[tuple[Points, Points]]:
    """The place of each rock above a floor at z = 0, and the 16 points whose hull it is."""
    random = np.random.RandomState(4)
    for cell in cells(count):
        points = random.normal(size=(16, 3))
        yield (
            cell / 2 + (0, 0, 1),
            points * (random.uniform(0.15, 0.24) / np.linalg.norm(points, axis=1)[:, np.newaxis]),
        )


def settled(before: Points, after: Points, seconds: float, up: int) -> dict[str, float]:
    """How well a pile has come to rest, from its rocks' places `seconds` apart. `up` is the axis of height."""
    speeds = np.linalg.norm(after - before, axis=1) / seconds
    return {"below_floor": int((after[:, up] < 0).sum()), "moving": int((speeds > 0.05).sum())}


def ply(model: Model, pieces: NDArray[np.int32] | None = None) -> bytes:
    points, faces = model
    rows = np.empty(len(faces), TRIANGLE if pieces is None else [*TRIANGLE.descr, ("piece", "<i4")])
    rows["size"], rows["corners"] = 3, faces
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    lines += [*(f"property float {axis}" for axis in "xyz"), f"element face {len(faces)}"]
    lines.append("property list uchar int vertex_indices")
    if pieces is not None:
        rows["piece"] = pieces
        lines.append("property int piece")
    return b"".join(["\n".join([*lines, "end_header\n"]).encode(), points.astype("<f4", copy=False).data, rows.data])


def load(path: Path) -> Model:
    """A PLY file of this module's, and no other."""
    data = path.read_bytes()
    start = data.index(b"end_header\n") + 11
    points, faces = (int(line.split()[-1]) for line in data[:start].splitlines() if line.startswith(b"element"))
    rows = np.frombuffer(data, TRIANGLE, faces, start + 12 * points)
    return np.frombuffer(data, "<f4", 3 * points, start).reshape(-1, 3).copy(), rows["corners"].copy()


def file(folder: Path, name: str, scale: int = 1) -> Path:
    """A model such as `kit.ply` or `kit.obj`, which is made unless it is there."""
    path = folder / f"{scale}x-{name}"
    if not path.exists():
        points, faces = model = MODELS[Path(name).stem](scale)
        if path.suffix == ".ply":
            path.write_bytes(ply(model))
        else:
            lines = [f"v {x:.9g} {y:.9g} {z:.9g}\n" for x, y, z in points.astype("f4").tolist()]
            path.write_text("".join(lines + [f"f {a} {b} {c}\n" for a, b, c in (faces + 1).tolist()]))
    return path
