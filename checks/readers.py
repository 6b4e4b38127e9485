"""Other programs' views of a file: for each frame at 24 fps, its triangles in metres with Y up."""

import json
import subprocess
import sys

import bpy
import numpy as np
from conftest import HERE, node
from scipy.spatial import KDTree

AUTODESK = HERE / "node_modules/fbx2gltf/bin/Linux/FBX2glTF"


def saved(path, frames):
    return [np.fromfile(f"{path}.{frame}.bin").reshape(-1, 3, 3) for frame in frames]


def three(path, frames):
    node("pose_three.js", path, *frames)
    return saved(path, frames)


def autodesk(path, frames):
    """The FBX SDK, by way of a converter that samples each frame."""
    # The package comes without the permission to run it.
    AUTODESK.chmod(0o755)
    subprocess.run([AUTODESK, "--binary", "--input", path, "--output", f"{path}.glb"], check=True, capture_output=True)
    return three(f"{path}.glb", frames)


def alembic_library(*arguments):
    return json.loads(subprocess.check_output([sys.executable, HERE / "read_alembic.py", *map(str, arguments)]))


def alembic(path, frames):
    alembic_library("triangles", path, *frames)
    return saved(path, frames)


def blender_import(path, legacy=False):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    path = str(path)
    importers = {
        "glb": lambda: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
        "fbx": lambda: (bpy.ops.import_scene.fbx if legacy else bpy.ops.wm.fbx_import)(filepath=path, anim_offset=0),
        "abc": lambda: bpy.ops.wm.alembic_import(filepath=path, as_background_job=False),
        "usd": lambda: bpy.ops.wm.usd_import(filepath=path),
    }
    assert importers[path.split(".")[-1][:3]]() == {"FINISHED"}
    return bpy.context.scene


def blender_triangles(frame, objects=None):
    """Those of the open scene, or of some of its objects."""
    scene = bpy.context.scene
    whole, part = divmod(frame * scene.render.fps / scene.render.fps_base / 24, 1)
    scene.frame_set(int(whole), subframe=part)
    graph, found = bpy.context.evaluated_depsgraph_get(), []
    for thing in (own.evaluated_get(graph) for own in objects or scene.objects if own.type == "MESH"):
        points = np.empty(3 * len(thing.data.vertices), np.float32)
        thing.data.vertices.foreach_get("co", points)
        corners = np.empty(3 * len(thing.data.loop_triangles), np.int32)
        thing.data.loop_triangles.foreach_get("vertices", corners)
        matrix = np.array(thing.matrix_world)
        x, y, z = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).T
        found.append(np.stack([x, z, -y], axis=1)[corners].reshape(-1, 3, 3))
    return np.concatenate(found)


def blender(path, frames, legacy=False):
    blender_import(path, legacy)
    return [blender_triangles(frame) for frame in frames]


def blender_legacy(path, frames):
    """With the FBX importer that versions before 5 have."""
    return blender(path, frames, legacy=True)


def size_of(triangles):
    return float(np.linalg.norm(np.ptp(triangles.reshape(-1, 3), axis=0)))


def shown(triangles, size):
    """Without those that have shrunk to a point."""
    return triangles[np.ptp(triangles, axis=1).max(axis=1) > 1e-5 * size]


def furthest(points, triangles):
    """The largest distance from one of `points` to the nearest corner of `triangles`."""
    assert points.size > 0 and triangles.size > 0
    return KDTree(triangles.reshape(-1, 3)).query(points.reshape(-1, 3))[0].max()


def assert_same(found, expected, tolerance=1e-4):
    """The same corners, with the same area facing the same way. Readers may split a polygon in their own way."""
    size = max(size_of(own) for own in expected)
    for theirs, ours in zip(found, expected, strict=True):
        theirs, ours = shown(theirs, size), shown(ours, size)
        if len(ours) == 0:
            assert len(theirs) == 0
            continue
        assert max(furthest(theirs, ours), furthest(ours, theirs)) < tolerance * size
        normals = [np.cross(own[:, 1] - own[:, 0], own[:, 2] - own[:, 0]) for own in (theirs, ours)]
        areas = [np.linalg.norm(own, axis=1).sum() for own in normals]
        assert abs(areas[0] - areas[1]) < 0.01 * areas[1]
        volumes = [np.linalg.det(own - ours.mean(axis=(0, 1))).sum() for own in (theirs, ours)]
        assert abs(volumes[0] - volumes[1]) < 0.02 * abs(volumes[1]) + 1e-4 * areas[1] * size
