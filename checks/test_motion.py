"""Characters that break while they move, and exploded views, beside Blender's own evaluation."""

import bpy
import pytest
import readers
from conftest import SAMPLES, SHOTS, flinders, node, pixar
from scipy.spatial import KDTree

FOX = SHOTS / "characters/Fox.glb"
KENNEY = SHOTS / "characters/maya_kenney_character_7700_binary.fbx"
SAUSAGE = SHOTS / "characters/maya_game_sausage_7500_binary_combined.fbx"
WALKER = SAMPLES / "walker.glb"
FRAMES = (2, 9, 17)


def usd_skin():
    scene = readers.blender_import(WALKER)
    scene.frame_start, scene.frame_end = 0, 24
    bpy.ops.wm.usd_export(filepath="skin.usdc", export_animation=True, export_armatures=True)
    return "skin.usdc"


def morph():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3)
    bpy.context.object.shape_key_add()
    pear = bpy.context.object.shape_key_add()
    for point in pear.data:
        point.co.x *= 1.5 + point.co.z
    for frame, pear.value in ((0, 0), (24, 1)):
        pear.keyframe_insert("value", frame=frame)
    bpy.ops.export_scene.gltf(filepath="morph.glb")
    return "morph.glb"


@pytest.mark.parametrize("source", [FOX, KENNEY, usd_skin, morph], ids=["gltf", "fbx", "usd", "morph"])
def test_what_is_attached_lies_where_blender_puts_the_input(source):
    path = source() if callable(source) else source
    expected = readers.blender(path, FRAMES)
    size = readers.size_of(expected[0])
    assert readers.furthest(expected[0], expected[-1]) > 0.01 * size

    job = ["fragment", path, "--clip", 0, "--loop=false", "--count", 40, "--frames", "0..17"]
    flinders(*job, "--threshold", 1, "-o", "whole.glb")
    readers.assert_same(readers.three("whole.glb", FRAMES), expected)

    # The top breaks off, and the lowest third stays on the skin.
    flinders(*job, "--threshold", "0s=1,0.3s=0.6", "--from-to", "top_bottom", "-o", "half.glb")
    for ours, theirs in zip(readers.three("half.glb", FRAMES), expected, strict=True):
        distances = KDTree(ours.reshape(-1, 3)).query(theirs.reshape(-1, 3))[0]
        assert (distances < 1e-4 * size).mean() > 0.15
    assert (distances > 1e-2 * size).mean() > 0.05


def test_a_fragment_has_the_skins_shape_in_the_frame_of_its_birth():
    job = ["fragment", WALKER, "--clip", "Walk", "--count", 60, "--frames", "0..12", "--thickness", "5mm"]
    flinders(*job, "--threshold", "0s=1,9.9f=1,10f=0", "--speed", 0, "--spin", 0, "-o", "a.glb", "--table", "a.csv")
    skin = readers.blender(WALKER, [10, 12])
    born, later = readers.three("a.glb", [10, 12])
    size = readers.size_of(skin[0])
    assert readers.furthest(skin[0], born) < 1e-3 * size < 1e-2 * size < readers.furthest(skin[1], later)


CLIPS = [(path, clip) for path, count in ((FOX, 3), (KENNEY, 1), (SAUSAGE, 3)) for clip in range(count)]


@pytest.mark.parametrize("flags", [[], ["--substance", "stone"]], ids=["shells", "solid"])
def test_each_character_crumbles_in_each_clip(flags):
    for at, (path, clip) in enumerate(CLIPS):
        unit = ["--unit", "cm"] if path == FOX else []
        assert clip < len(flinders("info", path)["clips"])
        flinders("fragment", path, *unit, "--clip", clip, "--count", 20, *flags, "-o", f"{at}.glb")
        first, last = readers.three(f"{at}.glb", [0, 96])
        size = readers.size_of(first)
        assert len(readers.shown(last, size)) > len(readers.shown(first, size))
        assert readers.shown(last, size)[..., 1].mean() < readers.shown(first, size)[..., 1].mean()
    assert node("validate.js", *(f"{at}.glb" for at in range(len(CLIPS)))) == []


def test_every_moving_format_plays_the_running_fox_alike():
    job = ["fragment", FOX, "--unit", "cm", "--clip", "Run", "--travel", "0,0,2", "--from-to", "back_front"]
    for extension in ("glb", "fbx", "abc", "usdc"):
        flinders(*job, "--count", 12, "--frames", "0..17", "--threshold", "0s=1,1s=0", "-o", f"a.{extension}")
    expected = readers.three("a.glb", FRAMES)
    readers.assert_same(readers.autodesk("a.fbx", FRAMES), expected)
    readers.assert_same(readers.alembic("a.abc", FRAMES), expected)
    for extension in ("glb", "fbx", "abc", "usdc"):
        readers.assert_same(readers.blender(f"a.{extension}", FRAMES), expected)
    assert pixar("validate", "a.usdc") == []


@pytest.mark.parametrize("extension", ["glb", "fbx"])
def test_a_kept_rig_plays_as_the_input_does(extension):
    flinders("separate", FOX, "--keep-rig", "--split", "-o", f"a.{extension}")
    readers.assert_same(readers.blender(f"a.{extension}", FRAMES), readers.blender(FOX, FRAMES))


def test_an_exploded_view_keeps_its_names_and_closes_exactly():
    train = SAMPLES / "train.glb"
    flinders("separate", train, "--by", "part", "--explode", "30cm", "--animate", "1s", "--reassemble", "-o", "a.glb")
    assert node("validate.js", "a.glb") == []
    (model,) = readers.blender(train, [0])
    names = {own.name for own in bpy.data.objects if own.type == "MESH"}
    first, apart, last = readers.blender("a.glb", [0, 24, 48])
    assert {own.name for own in bpy.data.objects if own.type == "MESH"} == names
    readers.assert_same([first, last], [model, model], 1e-6)
    assert readers.furthest(apart, model) > 0.2
