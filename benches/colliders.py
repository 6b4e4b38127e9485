"""Convex parts beside CoACD's: how much of a shape's hollow they fill, and how long they take."""

import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import measure
import workloads
from measure import Result


def filled_share(model: workloads.Model, hulls: list[workloads.Points]) -> float:
    """The hollow is what the shape's own convex hull has, and the shape has not."""
    manifold = import_module("manifold3d")
    points, faces = model
    shape = manifold.Manifold(manifold.Mesh(points, faces.astype("u4")))
    hollow = shape.hull() - shape
    parts = manifold.Manifold.batch_boolean([manifold.Manifold.hull_points(own) for own in hulls], manifold.OpType.Add)
    return float((parts ^ hollow).volume() / hollow.volume())


def ours(path: Path) -> Result:
    out = path.with_name("out.glb")
    seconds = measure.command(out, "separate", path, "--colliders", "parts")["seconds"]
    scene = import_module("trimesh").load_scene(out)
    hulls = [mesh.vertices for mesh in scene.dump() if "convcolonly" in mesh.metadata["node"]]
    return {"seconds": seconds, "hulls": len(hulls), "filled": filled_share(workloads.load(path), hulls)}


def theirs(path: Path) -> Result:
    coacd, model = import_module("coacd"), workloads.load(path)
    coacd.set_log_level("error")
    start = time.perf_counter()
    hulls = [points for points, _ in coacd.run_coacd(coacd.Mesh(*model))]
    return {"seconds": time.perf_counter() - start, "hulls": len(hulls), "filled": filled_share(model, hulls)}


def rows(folder: Path) -> Iterator[Result]:
    for name in ("cup", "pipe", "ring"):
        path = workloads.file(folder, f"{name}.ply")
        yield {"shape": name, "ours": ours(path), "theirs": theirs(path)}
