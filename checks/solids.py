"""The pieces in a GLB as manifold3d takes them."""

from pathlib import Path

import numpy as np
from glb import Glb
from manifold3d import Error, Manifold, Mesh64, OpType  # type: ignore[import-not-found]
from numpy.typing import NDArray


def solid(triangles: NDArray[np.float64]) -> Manifold:
    points, faces = np.unique(triangles.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    return Manifold(Mesh64(points, faces.reshape(-1, 3).astype(np.uint64)))


def accepted_pieces(path: str | Path) -> list[Manifold]:
    """Each piece in its place. It fails if manifold3d refuses one, or one has no volume."""
    glb = Glb(path)
    pieces = [solid(glb.corners(node)).translate(node.get("translation", (0, 0, 0))) for node in glb.nodes("piece_")]
    assert pieces, "there are no pieces"
    assert [index for index, piece in enumerate(pieces) if piece.status() != Error.NoError] == []
    assert [index for index, piece in enumerate(pieces) if piece.volume() <= 0] == []
    return pieces


def overlap_depth(pieces: list[Manifold]) -> float:
    """The volume that is counted twice, over the area of the pieces. Rounding makes it a ten-millionth of the size."""
    union = Manifold.batch_boolean(pieces, OpType.Add)
    twice = sum(piece.volume() for piece in pieces) - union.volume()
    return float(twice / sum(piece.surface_area() for piece in pieces))
