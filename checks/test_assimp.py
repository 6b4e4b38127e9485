"""Each of assimp's test models has assimp's triangles and area, or a reason why not."""

import subprocess
from pathlib import Path

import pytest
import trimesh
from conftest import BINARY, flinders

MODELS = Path("/usr/share/assimp/models")
SUFFIXES = {".obj", ".ply", ".stl", ".gltf", ".glb", ".fbx", ".3mf"}
ALL = sorted(str(path.relative_to(MODELS)) for path in MODELS.rglob("*") if path.suffix.lower() in SUFFIXES)
INVALID = ("invalid/", "glTF2/wrongTypes/", "glTF2/SchemaFailures/", "glTF2/issue_3269/")
MODES = "glTF2/glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_"

# By the start of their names: what the message says.
REFUSED = {
    "glTF/": "version 1",
    "glTF2/BoxTextured-glTF-techniqueWebGL/": "requires the extension KHR_technique_webgl",
    "glTF2/BoxWithInfinites": "NaN or infinite",
    "glTF2/IncorrectVertexArrays/": "do not make whole triangles",
    "glTF2/IndexOutOfRange/": "out of range",
    "glTF2/MissingBin/": "was not found",
    "glTF2/RecursiveNodes/": "cycle",
    "glTF2/TestNoRootNode/NoScene": "out of range",
    "FBX/transparentTest": "not valid FBX",  # Its zero bytes have become blanks.
    "OBJ/number_formats": "`3.1+e2` is not a number",
    "PLY/issue623": "truncated or damaged",  # Its header gives each vertex a list that the rows lack.
    "PLY/pond.0": "it holds 70,048 of the 70,051",
}
# Triangles and area, from the geometry.
DIFFERENT = {
    # Points and lines are faces to assimp.
    **dict.fromkeys(["OBJ/point_cloud.obj", "OBJ/testline.obj", "OBJ/testpoints.obj", "PLY/points.ply"], (0, 0)),
    **{f"{MODES}{mode:02}.gltf": (0, 0) for mode in (0, 1, 2, 3, 7, 8, 9, 10)},
    "OBJ/testmixed.obj": (12, 6),
    # assimp finds nothing in big-endian UTF-16.
    "OBJ/box_UTF16BE.obj": (12, 6),
    # One side of this cube runs around itself 235 times. assimp's fan covers it once less.
    "OBJ/box_longline.obj": (944, 240),
}
# assimp keeps the file's numbers. This many metres are its 1.
UNITS = {"3MF": 1e-3, "FBX": 1e-2, "FBX/global_settings.fbx": 5}
UNITS |= dict.fromkeys(
    [
        "FBX/embedded_ascii/box_embedded_texture_fragmented.fbx",
        "FBX/embedded_ascii/box.FBX",
        "FBX/box.fbx",
        "FBX/box_orphant_embedded_texture.fbx",
        "FBX/close_to_identity_transforms.fbx",
        "FBX/cubes_with_mirroring_and_pivot.fbx",
        "FBX/embedded_ascii",
        "FBX/maxPbrMaterial_metalRough.fbx",
        "FBX/maxPbrMaterial_specGloss.fbx",
    ],
    1,
)


def by_assimp(name):
    subprocess.run(["assimp", "export", MODELS / name, "a.stl", "-fstlb", "-tri"], capture_output=True, check=True)
    mesh = trimesh.load_mesh("a.stl", process=False)
    return len(mesh.faces), mesh.area


def test_the_models_are_there():
    assert len(ALL) > 100


@pytest.mark.parametrize("name", [name for name in ALL if not name.startswith(INVALID)])
def test_a_model_opens_as_in_assimp(name):
    for cause in [cause for start, cause in REFUSED.items() if name.startswith(start)]:
        done = subprocess.run([BINARY, "info", MODELS / name], capture_output=True, text=True)
        assert done.returncode == 1 and cause in done.stderr
        return
    # assimp gives this skin as its animation starts, not at rest.
    info = flinders("info", MODELS / name, *(["--pose", 0] if name == "FBX/animation_with_skeleton.fbx" else []))
    # This differs from its twin only in a number of 70 digits, which assimp misreads.
    triangles, area = DIFFERENT.get(name) or by_assimp(name.replace("outofrange_float", "names"))
    unit = UNITS.get(name, UNITS.get(name[:3], 1))
    assert info["triangles"] == triangles
    assert info["area"] == pytest.approx(area * unit**2, rel=1e-4)
