"""What flinders writes, opened and played in Blender and three.js."""

import bpy
import numpy as np
import pytest
from conftest import CORPUS, SAMPLES, flinders, node
from glb import Glb

FRAMES = [0, 13, 40, 96]
MODELS = [SAMPLES / "vase.glb", CORPUS / "trimesh/CesiumMilkTruck.glb"]


def blender_open(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    readers = {
        "glb": bpy.ops.import_scene.gltf,
        "obj": bpy.ops.wm.obj_import,
        "ply": bpy.ops.wm.ply_import,
        "stl": bpy.ops.wm.stl_import,
        "usd": bpy.ops.wm.usd_import,
    }
    assert readers[path.split(".")[-1][:3]](filepath=path) == {"FINISHED"}
    return bpy.context.scene


def blender_boxes(path, frames):
    scene = blender_open(path)

    def box(thing):
        points = np.empty(3 * len(thing.data.vertices), np.float32)
        thing.data.vertices.foreach_get("co", points)
        matrix = np.array(thing.matrix_world)
        x, y, z = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).T
        return [[x.min(), z.min(), -y.max()], [x.max(), z.max(), -y.min()]]

    for frame in frames:
        scene.frame_set(frame)
        meshes = [thing for thing in scene.objects if thing.type == "MESH"]
        yield {thing.name: box(thing) for thing in meshes if thing.matrix_world.to_scale().x > 0}


def three_boxes(path, frames):
    return node("play_three.js", path, *frames)


def joint(boxes):
    return [np.min([box[0] for box in boxes], axis=0), np.max([box[1] for box in boxes], axis=0)]


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
@pytest.mark.parametrize("player", [blender_boxes, three_boxes])
def test_the_baked_animation_plays_as_the_simulation_ran(model, player):
    flinders("fragment", model, "-o", "moving.glb")
    for frame, played in zip(FRAMES, player("moving.glb", FRAMES), strict=True):
        flinders("fragment", model, "-o", "still.glb", "--frame", frame)
        still = Glb("still.glb")
        assert still.nodes("fragment") if frame == FRAMES[-1] else still.nodes()
        for thing in still.nodes():
            points = still.placed(thing).reshape(-1, 3)
            box = np.array([points.min(axis=0), points.max(axis=0)])
            # What remains is last to be compared: by then, it is all that the player has left.
            if thing["name"].startswith("fragment"):
                assert np.abs(played.pop(thing["name"]) - box).max() < 1e-3 * np.linalg.norm(box[1] - box[0])
            else:
                remaining = box
        if still.nodes("remaining"):
            assert np.abs(joint(played.values()) - remaining).max() < 1e-5
        assert len(played) == 1 if frame == 0 else bool(played) == bool(still.nodes("remaining"))


@pytest.mark.parametrize("out", ["a.glb", "a.obj", "a.ply", "a.stl", "a.usda", "a.usdz"])
def test_blender_opens_each_format_with_its_faces_objects_and_texture(out):
    result = flinders("separate", CORPUS / "trimesh/CesiumMilkTruck.glb", "-o", out, "--explode", "50cm", "--split")
    things = [thing for thing in blender_open(out).objects if thing.type == "MESH"]
    assert sum(len(thing.data.polygons) for thing in things) == result["faces"] > 0
    if out not in ("a.ply", "a.stl"):
        assert {thing.name for thing in things} == {f"piece_{number}" for number in range(result["pieces"])}
        assert [min(image.size) > 0 for image in bpy.data.images] == [True]


def test_odd_outputs_pass_the_validator():
    jobs = {
        "empty.glb": ["separate", SAMPLES / "wall.glb", "--invert"],
        "one frame.gltf": ["fragment", SAMPLES / "train.glb", "--frames", "7..7"],
        "unborn.glb": ["fragment", SAMPLES / "wall.glb", "--threshold", 1, "--remaining", "none"],
        "slabs.glb": [
            "fragment",
            SAMPLES / "vase.glb",
            "--edge-id",
            "clay",
            "--life-span",
            "1s",
            "--out-up",
            "z",
            "--fps",
            29.97,
        ],
        "dust.glb": [
            "fragment",
            CORPUS / "kenney/grass-trees.glb",
            "--type",
            "faces",
            "--spin",
            5000,
            "--frames",
            "12..60",
        ],
    }
    for out, job in jobs.items():
        flinders(*job, "-o", out)
    samples = list(SAMPLES.glob("*.glb"))
    assert samples
    assert node("validate.js", *jobs, *samples) == []
