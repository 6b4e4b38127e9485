"""USD, 3MF, FBX and compressed glTF, to and from the programs that define them."""

import json
import subprocess
import sys
from pathlib import Path

import bpy
import lib3mf
import pytest
from conftest import CORPUS, HERE, ROOT, SAMPLES, flinders, node, pixar
from test_corpus import EXPECTED, NAMES
from test_players import blender_open

TRUCK = CORPUS / "trimesh/CesiumMilkTruck.glb"


def assert_same_model(path, original, tolerance=1e-5, keys=("triangles", "parts", "pieces")):
    found, expected = flinders("info", path), flinders("info", original)
    assert [found[key] for key in keys] == [expected[key] for key in keys]
    assert found["area"] == pytest.approx(expected["area"], rel=tolerance)
    for corner in ("min", "max"):
        assert found["bounds"][corner] == pytest.approx(expected["bounds"][corner], abs=10 * tolerance)


def assert_measures(paths, measures):
    """Another library's count of faces and box, for each file."""
    for path, theirs in zip(paths, measures, strict=True):
        ours = flinders("info", path)
        box = ours["bounds"]["min"] + ours["bounds"]["max"]
        assert theirs["faces"] == ours["faces"], path
        assert theirs["min"] + theirs["max"] == pytest.approx(box, abs=1e-5 * max(map(abs, box))), path


def test_pixar_validates_the_corpus_as_we_write_it_and_finds_every_face():
    assert NAMES
    paths = [f"{at}.{('usda', 'usdc', 'usdz')[at % 3]}" for at in range(len(NAMES))]
    for name, path in zip(NAMES, paths, strict=True):
        flinders("convert", CORPUS / name, "-o", path)
    assert pixar("validate", *paths) == []
    assert pixar("faces", *paths) == [EXPECTED[name]["faces"] for name in NAMES]
    assert_measures(paths, pixar("measures", *paths))


def test_ufbx_agrees_on_the_corpus_as_it_comes_and_as_we_write_it():
    written = [f"{at}.fbx" for at in range(len(NAMES))]
    for name, path in zip(NAMES, written, strict=True):
        flinders("convert", CORPUS / name, "-o", path)
    given = [CORPUS / name for name in NAMES if name.endswith(".fbx")]
    assert len(given) >= 10
    found = json.loads(subprocess.check_output([sys.executable, HERE / "read_ufbx.py", *given, *written]))
    assert_measures(given + [CORPUS / name for name in NAMES], found)


def test_pixar_validates_animations_pieces_and_colliders():
    flinders("fragment", TRUCK, "-o", "a.usdz", "--life-span", "1s")
    flinders("fragment", SAMPLES / "wall.glb", "-o", "b.usda", "--count", 10, "--colliders", "hull", "--out-up", "z")
    flinders("shatter", TRUCK, "-o", "c.usdc", "--count", 10, "--colliders", "hull")
    flinders("separate", SAMPLES / "wall.glb", "-o", "empty.usd", "--invert")
    assert pixar("validate", "a.usdz", "b.usda", "c.usdc", "empty.usd") == []


def test_to_pixar_our_binary_layer_is_our_text_one():
    for form in ("usda", "usdc"):
        flinders("fragment", SAMPLES / "wall.glb", "-o", f"a.{form}", "--count", 5, "--colliders", "hull")
        pixar("resave", f"a.{form}", f"{form}.usda")
    assert Path("usdc.usda").read_text().replace("varying rel", "rel") == Path("usda.usda").read_text()


def test_what_pixar_writes_is_read():
    flinders("convert", TRUCK, "-o", "ours.usda")
    for source in ("ours.usda", ROOT / "crates/flinders/tests/suite/data/plates.usda"):
        assert pixar("resave", source, "theirs.usda", "theirs.usdc") == [True, True]
        assert_same_model("theirs.usda", source)
        assert_same_model("theirs.usdc", source)


@pytest.mark.parametrize("out", ["a.usda", "a.usdc", "a.usdz", "a.fbx", "draco.glb"])
def test_what_blender_writes_is_read_with_its_texture(out):
    scene = blender_open(str(TRUCK))
    scene.frame_start, scene.frame_end, scene.frame_current = 0, 10, 0
    if "usd" in out:
        bpy.ops.wm.usd_export(filepath=out, export_animation=True)
    elif "fbx" in out:
        bpy.ops.export_scene.fbx(filepath=out, path_mode="COPY", embed_textures=True)
    else:
        bpy.ops.export_scene.gltf(filepath=out, export_draco_mesh_compression_enable=True)
    assert_same_model(out, TRUCK, 1e-3 if "draco" in out else 1e-5, ("triangles", "parts"))
    flinders("convert", out, "-o", "back.glb")
    blender_open("back.glb")
    assert [list(image.size) for image in bpy.data.images] == [[2048, 2048]]


@pytest.mark.parametrize("flags", ["-c", "-cc", "-c -noq", "-cc -ce khr"])
def test_what_gltfpack_writes_is_read(flags):
    packer = HERE / "node_modules/.bin/gltfpack"
    subprocess.run([packer, "-i", SAMPLES / "train.glb", "-o", "a.glb", "-kn", *flags.split()], check=True)
    assert_same_model("a.glb", SAMPLES / "train.glb", 1e-3, ("triangles", "pieces"))


@pytest.mark.parametrize("name", NAMES)
def test_lib3mf_reads_our_3mf_without_a_warning_and_we_read_it_again(name):
    flinders("convert", CORPUS / name, "-o", "a.3mf")
    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.SetStrictModeActive(True)
    reader.ReadFromFile("a.3mf")
    meshes, triangles = model.GetMeshObjects(), 0
    while meshes.MoveNext():
        triangles += meshes.GetCurrentMeshObject().GetTriangleCount()
    assert (reader.GetWarningCount(), triangles) == (0, EXPECTED[name]["triangles"])
    model.QueryWriter("3mf").WriteToFile("b.3mf")
    assert_same_model("b.3mf", "a.3mf", 1e-3, ("triangles", "parts"))


def test_the_engine_layouts_pass_the_validator():
    jobs = {"skin": "--layout skin", "vat": "--layout vat", "small": "--compress", "hulls": "--colliders hull"}
    for name, flags in jobs.items():
        flinders("fragment", TRUCK, "-o", f"{name}.glb", "--count", 20, *flags.split())
    flinders("shatter", TRUCK, "-o", "parts.glb", "--count", 5, "--colliders", "parts", "--engine", "unreal")
    assert node("validate.js", "parts.glb", *(f"{name}.glb" for name in jobs)) == []
    assert len(blender_open("skin.glb").objects["fragments"].data.materials) > 0
