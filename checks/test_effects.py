"""Masks, cores, tessellation and rigid bodies on real files; and scenes that Blender has animated."""

import math

import bpy
import numpy as np
import pytest
from conftest import CORPUS, EXAMPLES, ROOT, flinders, node, sample, table
from glb import Glb, is_closed
from test_corpus import NAMES, size_of
from test_players import blender_boxes, three_boxes


@pytest.mark.parametrize("name", sample(NAMES, 2))
def test_tessellated_fragments_and_their_core_are_closed(name):
    flags = ["--remaining", "solid", "--mask", "noise", "--tension", 30, "--count", 30, "--frames", "0..12"]
    flinders("fragment", CORPUS / name, "-o", "a.glb", "--threshold", "0s=1,0.5s=0", "--follow=false", *flags)
    glb = Glb("a.glb")
    assert len(glb.nodes("core_")) == 1 and glb.nodes("fragment_")
    for thing in glb.nodes("core_") + glb.nodes("fragment_"):
        assert is_closed(glb.corners(thing)), thing["name"]
    assert node("validate.js", "a.glb") == []


@pytest.mark.parametrize("name", sample(NAMES))
def test_rigid_fragments_end_on_or_above_the_floor(name):
    flinders("fragment", CORPUS / name, "-o", "a.glb", "--count", 30, "--collide", "--frame", 96, "--follow=false")
    glb, floor = Glb("a.glb"), flinders("info", CORPUS / name)["bounds"]["min"][1]
    lowest = min(glb.placed(fragment)[..., 1].min() for fragment in glb.nodes())
    # The floor is under the backs of the fragments too, which are 2 % thick.
    assert floor - 0.05 * size_of(name) < lowest < floor + 1e-3 * size_of(name)


@pytest.mark.parametrize("graph", EXAMPLES, ids=lambda path: path.stem)
def test_each_example_bakes_to_a_valid_file(graph):
    flinders("run", graph, "-o", "a.glb", *([] if graph.stem in ("train", "plank") else ["--frames", "0..24"]))
    assert node("validate.js", "a.glb") == []


@pytest.mark.parametrize("player", [blender_boxes, three_boxes])
def test_shrinking_fragments_play_as_they_ran(player):
    graph = ROOT / "examples" / "again.toml"
    flinders("run", graph, "-o", "moving.glb")
    flinders("run", graph, "-o", "still.glb", "--frame", 22)
    still, (played,) = Glb("still.glb"), player("moving.glb", [22])
    assert len(still.nodes("fragment_")) > 50
    for thing in still.nodes("fragment_"):
        points = still.placed(thing).reshape(-1, 3)
        box = played.get(f"{thing['name']}_scale", played.get(thing["name"]))
        assert np.abs(np.array([points.min(axis=0), points.max(axis=0)]) - box).max() < 3e-4


def animate(thing, path, first, last):
    # A key on every frame, since Blender eases between them.
    for frame, value in enumerate(np.linspace(first, last, 49)):
        setattr(thing, path, value)
        thing.keyframe_insert(path, frame=frame)


def blender_scene():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 48


def export(path):
    bpy.ops.export_scene.gltf(filepath=path, export_lights=True)


def test_a_spot_light_that_blender_moves_cuts_a_line():
    blender_scene()
    bpy.ops.mesh.primitive_plane_add(size=2)
    export("plate.glb")
    bpy.ops.object.light_add(type="SPOT")
    bpy.context.object.data.spot_size = math.radians(2)
    animate(bpy.context.object, "location", (-1, 0.5, 2), (1, 0.5, 2))
    export("scene.glb")
    for flags in (["scene.glb", "--use-lights"], ["plate.glb", "--lights", "scene.glb"]):
        flinders("fragment", *flags, "-o", "a.glb", "--count", 1000, "--table", "a.csv")
        time, x, z = np.array([[float(row[key]) for key in ("birth", "x", "z")] for row in table("a.csv")]).T
        assert len(x) > 30 and np.abs(z + 0.5).max() < 0.1 and np.abs(x + 1 - time).max() < 0.1


def test_a_cube_that_blender_spins_throws_its_fragments_along_tangents():
    blender_scene()
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 3))
    animate(bpy.context.object, "rotation_euler", (0, 0, 0), (0, 0, 4))
    export("cube.glb")
    flinders("fragment", "cube.glb", "-o", "a.glb", "--speed", 0, "--threshold", "0s=1,1s=0", "--table", "a.csv")
    rows = np.array([[float(row[key]) for key in ("x", "y", "z", "vx", "vy", "vz")] for row in table("a.csv")])
    assert np.abs(rows[:, 3:] - np.cross([0, 2, 0], rows[:, :3])).max() < 0.01
