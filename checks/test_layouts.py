"""Each way to write motion, in each program that plays it, against the simulation's own frames."""

import bpy
import numpy as np
import pytest
from conftest import SAMPLES, flinders, node, pixar
from glb import Glb
from test_players import blender_boxes, blender_open, three_boxes

FRAMES = [13, 40, 96]
JOB = ["fragment", SAMPLES / "wall.glb", "--count", 40, "--edge-id", "mortar", "--speed", 1]


def blender_skin_boxes(path, frames):
    scene = blender_open(path)
    thing = scene.objects["fragments"]
    owners = np.array([vertex.groups[0].group for vertex in thing.data.vertices])
    for frame in frames:
        scene.frame_set(frame)
        posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
        x, y, z = np.array([posed.matrix_world @ vertex.co for vertex in posed.data.vertices]).T
        of_groups = {group.name: np.stack([x, z, -y], 1)[owners == group.index] for group in thing.vertex_groups}
        yield {name: [own.min(0), own.max(0)] for name, own in of_groups.items() if np.ptp(own, axis=0).max() > 1e-5}


def pixar_boxes(path, frames):
    return pixar("boxes", path, *frames)


def simulated(frame):
    flinders(*JOB, "-o", "still.glb", "--frame", frame)
    still = Glb("still.glb")
    points = {thing["name"]: still.placed(thing).reshape(-1, 3) for thing in still.nodes("fragment")}
    assert len(points) >= 5
    return {name: np.array([own.min(0), own.max(0)]) for name, own in points.items()}


def is_near(found, box):
    return np.abs(found - box).max() < 1e-3 * np.linalg.norm(box[1] - box[0])


@pytest.mark.parametrize(
    ("out", "flags", "player"),
    [
        ("a.glb", "--layout skin", blender_skin_boxes),
        ("a.glb", "--layout skin", three_boxes),
        ("a.glb", "--compress", three_boxes),
        ("a.glb", "--compress --layout skin", three_boxes),
        ("a.usdc", "", pixar_boxes),
        ("a.usda", "--out-unit cm", pixar_boxes),
        ("a.usdc", "", blender_boxes),
        ("a.usda", "", three_boxes),
    ],
)
def test_fragments_are_where_the_simulation_had_them(out, flags, player):
    flinders(*JOB, "-o", out, *flags.split())
    for frame, played in zip(FRAMES, player(out, FRAMES), strict=True):
        expected = simulated(frame)
        assert [name for name, box in expected.items() if not is_near(played[name], box)] == []
        # three.js does not read USD's visibility.
        if (out, player) != ("a.usda", three_boxes):
            assert {name for name in played if name.startswith("fragment")} == set(expected)


def test_three_js_plays_the_textures():
    flinders(*JOB, "-o", "a.glb", "--layout", "vat")
    played = node("play_vat.js", "a", *FRAMES)
    for frame, boxes in zip(FRAMES, played, strict=True):
        assert all(any(is_near(found, box) for found in boxes) for box in simulated(frame).values())
    assert len(played[-1]) == len(simulated(FRAMES[-1]))
