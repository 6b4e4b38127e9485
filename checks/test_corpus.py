"""Real, messy files: their measures, and both tools at their defaults."""

import json

import numpy as np
import pytest
import trimesh
from conftest import CORPUS, flinders, node, sample, table
from glb import Glb, is_closed, volume

EXPECTED = json.loads((CORPUS / "expected.json").read_text())
NAMES = list(EXPECTED)
TEXTURED = ["trimesh/Duck.glb", "trimesh/CesiumMilkTruck.glb", "trimesh/BoxTextured.glb", "trimesh/fuze.obj"]
TEXTURED += [name for name in NAMES if name.startswith("kenney/")]


def size_of(name):
    bounds = EXPECTED[name]["bounds"]
    return np.linalg.norm(np.subtract(bounds["max"], bounds["min"]))


def test_the_corpus_is_there():
    assert len(NAMES) >= 52
    assert any(name.startswith("kenney/") for name in TEXTURED)


@pytest.mark.parametrize("name", NAMES)
def test_info_gives_the_expected_values(name):
    expected, info = EXPECTED[name], flinders("info", CORPUS / name)
    assert {"faces", "triangles", "pieces"} <= set(expected)
    for key in {"faces", "triangles", "parts", "pieces", "closed"} & set(expected):
        assert info[key] == expected[key], key
    for corner in ("min", "max"):
        assert info["bounds"][corner] == pytest.approx(expected["bounds"][corner], abs=1e-5 * size_of(name))
    # A polygon that is not flat has no one area.
    tolerance = 1e-5 if expected["faces"] == expected["triangles"] else 0.02
    for key in {"area", "volume"} & set(expected):
        assert info[key] == pytest.approx(expected[key], rel=tolerance), key


@pytest.mark.parametrize("name", sample(NAMES))
def test_an_exploded_view_keeps_every_face_in_every_format(name):
    expected, area = EXPECTED[name], flinders("info", CORPUS / name)["area"]
    for out in ("a.glb", "a.gltf", "a.obj", "a.ply", "a.stl"):
        result = flinders(
            "separate", CORPUS / name, "-o", out, "--explode", "10%", "--table", "a.csv", "--out-unit", "m"
        )
        assert (result["pieces"], result["faces"]) == (expected["pieces"], expected["faces"])
        read = trimesh.load_scene(out, process=False).to_mesh()
        assert len(read.faces) == expected["triangles"], out
        # trimesh fans polygons from another corner than we do, and concave ones wrongly.
        if out[2:] in ("glb", "gltf", "stl") or expected["faces"] == expected["triangles"]:
            assert read.area == pytest.approx(area, rel=1e-5), out
        assert flinders("info", out)["area"] == pytest.approx(area, rel=1e-5), out
    assert [int(row["faces"]) for row in table("a.csv")[:5]] == expected["largest_pieces"]
    flinders("separate", CORPUS / name, "-o", "split.glb", "--explode", "10%", "--split")
    assert node("validate.js", "a.glb", "a.gltf", "split.glb") == []


def repeated_area(name):
    """The area of the faces that repeat another's points, which thick fragments count once."""
    if "coincident_faces" not in EXPECTED[name]:
        return 0
    flinders("separate", CORPUS / name, "-o", "plain.glb")
    glb, area = Glb("plain.glb"), 0
    for triangles in map(glb.placed, glb.nodes()):
        points = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)[1].reshape(-1, 3)
        firsts = np.unique(np.sort(points, axis=1), axis=0, return_index=True)[1]
        area += trimesh.triangles.area(np.delete(triangles, firsts, axis=0)).sum()
    return area


@pytest.mark.parametrize("name", sample(NAMES, 1))
def test_fragments_conserve_the_area_are_closed_and_end_on_the_floor(name):
    # One of these grows and shrinks as it plays.
    info, still = flinders("info", CORPUS / name), ["--follow=false"] if name.startswith("ufbx/") else []
    result = flinders("fragment", CORPUS / name, "-o", "a.glb", "--table", "a.csv", *still)
    assert 100 <= result["fragments"] <= 100 + info["pieces"]
    assert (result["level"][0], result["level"][-1]) == (1, 0)
    assert sum(float(row["area"]) for row in table("a.csv")) == pytest.approx(info["area"] - repeated_area(name), 1e-6)
    glb = Glb("a.glb")
    assert len(glb.nodes("fragment_")) == result["fragments"]
    for fragment in glb.nodes("fragment_"):
        assert is_closed(glb.corners(fragment)) and volume(glb.corners(fragment)) > 0, fragment["name"]

    flinders("fragment", CORPUS / name, "-o", "end.glb", "--frame", 144, *still)
    end = Glb("end.glb")
    lowest = [end.placed(fragment)[..., 1].min() for fragment in end.nodes()]
    assert np.ptp(lowest) < 1e-5 * size_of(name)
    assert node("validate.js", "a.glb", "end.glb") == []

    flinders("fragment", CORPUS / name, "-o", "sheets.glb", "--table", "a.csv", "--thickness", 0, *still)
    sheets = Glb("sheets.glb")
    area = sum(trimesh.triangles.area(sheets.corners(sheet)).sum() for sheet in sheets.nodes("fragment_"))
    assert area == pytest.approx(info["area"], rel=1e-5)


def texels(mesh, uv):
    """The colours of a textured mesh from trimesh at some UVs."""
    material = mesh.visual.material
    return trimesh.visual.uv_to_color(uv, getattr(material, "baseColorTexture", None) or material.image)[:, :3]


def textured_meshes(path):
    meshes = trimesh.load_scene(path, process=False).dump()
    images = [(mesh, mesh.visual.material) for mesh in meshes if mesh.visual.kind == "texture"]
    return [mesh for mesh, one in images if getattr(one, "baseColorTexture", None) or getattr(one, "image", None)]


@pytest.mark.parametrize("name", TEXTURED)
@pytest.mark.parametrize("out", ["a.glb", "a.obj"])
def test_textures_stay_where_they_were(name, out):
    flinders("fragment", CORPUS / name, "-o", out, "--frame", 0, "--threshold", 0)
    fragments = textured_meshes(out)
    triangles = np.concatenate([mesh.triangles for mesh in fragments])
    uvs = np.concatenate([mesh.visual.uv[mesh.faces] for mesh in fragments])
    owners = np.concatenate([[at] * len(mesh.faces) for at, mesh in enumerate(fragments)])
    margin = 1e-5 * size_of(name)
    low, high = triangles.min(axis=1) - margin, triangles.max(axis=1) + margin
    checked = 0
    for source in textured_meshes(CORPUS / name):
        for face in np.argsort(source.area_faces)[::-1][: len(source.faces) // 2 : 1 + len(source.faces) // 100]:
            point, uv = (
                np.array([0.21, 0.33, 0.46]) @ one[source.faces[face]] for one in (source.vertices, source.visual.uv)
            )
            near = np.flatnonzero(((low <= point) & (point <= high)).all(axis=1))
            on = trimesh.triangles.closest_point(triangles[near], np.tile(point, (len(near), 1)))
            near = near[np.linalg.norm(on - point, axis=1) < margin]
            weights = trimesh.triangles.points_to_barycentric(triangles[near], np.tile(point, (len(near), 1)))
            misses = np.linalg.norm(np.einsum("nk,nkd->nd", weights, uvs[near]) - uv, axis=1)
            assert np.nanmin(misses) < 1e-4
            assert np.array_equal(texels(fragments[owners[near[np.nanargmin(misses)]]], [uv]), texels(source, [uv]))
            checked += 1
    assert checked >= 6
