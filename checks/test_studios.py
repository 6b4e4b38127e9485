"""FBX and Alembic, read back by Autodesk's SDK, the Alembic library and Blender."""

import bpy
import numpy as np
import pytest
import readers
from conftest import EXAMPLES, IS_SWEEP, SAMPLES, SHOTS, flinders
from glb import Glb

# Without the sweep: a still, fragments that die, and an exploded view.
QUICK = ("train", "again", "opening")
# As it stands it has 56,000 objects, for which three.js and Blender each take more than ten minutes.
FEWER = {"dust": ["--set", "break.type=count", "--set", "break.count=1000"]}
GRAPHS = [path for path in EXAMPLES if IS_SWEEP or path.stem in QUICK]


@pytest.mark.parametrize("graph", GRAPHS, ids=lambda path: path.stem)
def test_an_example_has_the_triangles_of_its_glb(graph):
    # Dust is cards in glTF and FBX, and points in Alembic, which have a test of their own.
    clean = ["--set", "dust.on=false"] if 'kind = "dust"' in graph.read_text() else []
    for name, flags in (("a.glb", []), ("a.fbx", []), ("b.glb", clean), ("b.abc", clean)):
        flinders("run", graph, "-o", name, *flags, *FEWER.get(graph.stem, []))
    scene = Glb("a.glb").json
    inputs = [sampler["input"] for animation in scene.get("animations", []) for sampler in animation["samplers"]]
    last = int(24 * max((scene["accessors"][index]["max"][0] for index in inputs), default=0) + 1e-3)
    frames = [0, last // 2, last]
    for name, library in (("a.fbx", readers.autodesk), ("b.abc", readers.alembic)):
        expected = readers.three(f"{name[0]}.glb", frames)
        readers.assert_same(library(name, frames), expected)
        readers.assert_same(readers.blender(name, frames), expected)


@pytest.mark.parametrize("layout", ["nodes", "skin"])
def test_what_is_unborn_or_dead_does_not_show_in_fbx(layout):
    job = ["fragment", SAMPLES / "tower.glb", "--count", 12, "--frames", "0..20", "--layout", layout]
    for name in ("a.glb", "a.fbx"):
        flinders(*job, "--threshold", "0s=1,0.6s=0", "--life-span", "0.5s", "-o", name)
    for reader in (readers.autodesk, readers.blender, readers.blender_legacy):
        readers.assert_same(reader("a.fbx", (0, 9, 20)), readers.three("a.glb", (0, 9, 20)))


def test_the_barrel_is_25_pieces_with_colliders_for_unreal():
    flags = "--substance wood --hollow 5cm --count 25 --exact-count --colliders hull"
    flinders("shatter", SHOTS / "dungeon/barrel_large.glb", *flags.split(), "-o", "barrel.fbx")
    scene = readers.blender_import("barrel.fbx")
    names = {own.name for own in scene.objects if own.type == "MESH"}
    assert names == {"intact"} | {form.format(at) for at in range(25) for form in ("piece_{}", "UCX_piece_{}_00")}
    # Five centimetres of wood around 3.88 cubic metres weigh far less than a solid.
    assert 100 < sum(scene.objects[f"piece_{at}"]["mass"] for at in range(25)) < 800
    assert any(image.size[0] > 0 for image in bpy.data.images)


def test_alembic_has_face_sets_normals_and_uvs_and_dust_as_points():
    flinders("smash", SAMPLES / "wall.glb", "--by", "ball", "--count", 30, "--frames", "0..30", "-o", "a.abc")
    now, later = (readers.alembic_library("contents", "a.abc", frame) for frame in (28, 29))
    meshes = [own for name, own in now.items() if name.startswith("fragment")]
    assert len(meshes) >= 20 and any(len(own["face_sets"]) > 1 for own in meshes)
    assert all(own["normals"] == own["uvs"] == own["corners"] for own in meshes)

    dust, next_dust = now["dustShape"], later["dustShape"]
    assert len(dust["widths"]) == len(dust["ids"]) > 10 and min(dust["widths"]) > 0
    _, here, there = np.intersect1d(dust["ids"], next_dust["ids"], return_indices=True)
    moved = 24 * (np.array(next_dust["points"])[there] - np.array(dust["points"])[here])
    error = np.linalg.norm(moved - np.array(dust["velocities"])[here], axis=1)
    assert np.median(error) < 0.3 * np.median(np.linalg.norm(moved, axis=1))
