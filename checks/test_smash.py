"""With no flag but the kind of hit, real models make shots that a client would take."""

from itertools import cycle, pairwise, product
from pathlib import Path

import numpy as np
import pytest
import trimesh
from conftest import IS_SWEEP, SAMPLES, flinders, node, pixar
from glb import Glb
from Pynite import FEModel3D
from shots import FPS, tracks
from test_solids import MODELS

HITS = ["drop", "ball", "bullet", "blast"]
# CI gives every fourth model one hit, in turn.
PAIRS = list(product(MODELS, HITS) if IS_SWEEP else zip(MODELS[::4], cycle(HITS)))

# What docs/limits.md admits.
SHORTFALLS = {
    ("blender_300_ngon_e_7400_binary.fbx", "drop"): "a corner of this sheet dips 2 % of its size into the floor",
    ("groups.obj", "drop"): "a piece still slides in the last frame",
    ("sphere_logo.3mf", "blast"): "a piece still rolls in the last frame",
}


def measure(model, by, *flags):
    """Lengths are in the model's sizes, and speeds in that of a fall through one."""
    result = flinders("smash", model, "-o", "a.glb", "--by", by, *flags)
    low, high = (np.array(corner) for corner in map(flinders("info", model)["bounds"].get, ["min", "max"]))
    size = np.linalg.norm(high - low)
    is_scaled = any(note["code"] == "scaled_defaults" for note in result["notes"])
    fall = np.sqrt(2 * 9.81 * (size / 2 if is_scaled else 1) * size)
    everything = tracks("a.glb", len(result["level"]))
    pieces = [track for track in everything if not track.name.startswith("projectile")]
    speeds = np.array([track.speeds() for track in pieces]) / fall
    before = int((result["first_break"] or 0) * FPS)
    # A drop starts on its base, and a sheet is given a thickness under that.
    floor = low[1] if by == "drop" else min(track.lowest() for track in pieces if track.shown[0])
    hits = [track.speeds().max() / fall for track in everything if track.name.startswith("projectile")]
    last = [track for track in pieces if track.shown[-1]]
    return {
        "first_break": result["first_break"],
        "frames": len(result["level"]),
        "broken": result["fragments"] / result["pieces"],
        "level": result["level"][-1],
        "objects_before": max(sum(track.shown[frame] for track in pieces) for frame in range(max(before, 1))),
        "speed_before": speeds[:, : max(before - 1, 0)].max(initial=0),
        # A blast throws its nearest pieces at up to 1.3 of these speeds.
        # A bullet, at 7 of them or more, can be gone before it has shown in two frames.
        "hit": {"drop": speeds[:, : before + 1].max(), "blast": 1.3, "bullet": max([7, *hits])}.get(
            by, max(hits, default=0)
        ),
        "fastest": speeds.max(),
        "depth": (floor - min(track.lowest() for track in pieces)) / size,
        "last_speed": speeds[:, -1].max(),
        "furthest": max(np.linalg.norm(track.positions[-1] - (low + high) / 2) for track in last) / size,
    }


@pytest.mark.parametrize("model, by", PAIRS, ids=lambda value: getattr(value, "name", value))
def test_the_defaults_make_a_shot(model, by, request):
    if (model.name, by) in SHORTFALLS:
        request.applymarker(pytest.mark.xfail(reason=SHORTFALLS[model.name, by], strict=True))
    shot = measure(model, by)
    assert 0 < shot["first_break"] <= 1, shot
    assert shot["objects_before"] == 1, shot
    assert by == "drop" or shot["speed_before"] == 0, shot
    assert shot["broken"] > 0.1, shot
    assert shot["depth"] < 0.015, shot
    assert shot["fastest"] < 1.25 * shot["hit"] + 1, shot
    assert shot["last_speed"] < 0.06, shot
    assert shot["furthest"] < 4, shot


@pytest.mark.parametrize("layout", ["nodes", "skin"])
def test_dust_and_grit_are_a_skinned_mesh_each_in_a_valid_file(layout):
    flinders("smash", SAMPLES / "statue.glb", "-o", "a.glb", "--count", 40, "--layout", layout)
    assert node("validate.js", "a.glb") == []
    file = Glb("a.glb")
    for name in ("dust", "grit"):
        (mesh,) = [one for one in file.nodes(name) if "mesh" in one]
        assert len(file.json["skins"][mesh["skin"]]["joints"]) > 100


@pytest.mark.parametrize("ending", ["usda", "usdc"])
def test_dust_is_points_and_grit_instances_for_pixars_reader(ending):
    result = flinders("smash", SAMPLES / "statue.glb", "-o", f"a.{ending}", "--count", 40)
    hit = int(result["first_break"] * FPS)
    frames = [0, hit + 6, len(result["level"]) - 1]
    before, soon, last = pixar("swarms", f"a.{ending}", *frames)
    assert max(before["widths"]) == 0 and max(before["grain_scales"]) == 0
    assert np.count_nonzero(soon["widths"]) > 50 and 0 < max(soon["opacities"]) < 1
    assert sum(last["opacities"]) < 0.2 * sum(soon["opacities"])
    # In the end the grit lies on the floor.
    assert len(last["grain_heights"]) > 100 and np.quantile(last["grain_heights"], 0.9) < 0.02
    assert min(last["grain_heights"]) >= 0


def portal_frame_by_pynite(span, height, side):
    """The largest tension in the beam of a frame with fixed feet, outside its joints."""
    frame = FEModel3D()
    frame.add_material("concrete", 30e9, 15e9, 0, 2400)
    frame.add_section("square", side**2, side**4 / 12, side**4 / 12, side**4 / 6)
    for name, x, y in [("a", 0, 0), ("b", 0, height), ("c", span, height), ("d", span, 0)]:
        frame.add_node(name, x, y, 0)
    for start, end in pairwise("abcd"):
        frame.add_member(start + end, start, end, "concrete", "square")
        frame.add_member_dist_load(start + end, "FY", -2400 * 9.81 * side**2, -2400 * 9.81 * side**2)
    for foot in "ad":
        frame.def_support(foot, *[True] * 6)
    frame.analyze_linear()
    beam = frame.members["bc"]
    moment = max(abs(beam.moment("Mz", x)) for x in np.linspace(side / 2, span - side / 2, 21))
    return moment / (side**3 / 6) - abs(beam.axial(span / 2)) / side**2


@pytest.mark.parametrize(
    "cells, count, tolerance", [("blocks", 1, 0.1), ("blocks", 4, 0.1), ("voronoi", 50, 0.25), ("voronoi", 2000, 0.25)]
)
def test_a_portal_frame_has_the_stress_that_a_finite_element_library_finds(cells, count, tolerance):
    span, height, side = 6.0, 3.4, 0.4
    # Each member by its least corner and its size, in blocks.
    members = [([0, 0, 0], [1, 9, 1]), ([1, 8, 0], [14, 1, 1]), ([15, 0, 0], [1, 9, 1])]
    boxes = [trimesh.creation.box(bounds=side * np.array([low, np.add(low, size)])) for low, size in members]
    trimesh.util.concatenate(boxes).export("frame.stl")
    pattern = ["--count", count]
    if cells == "blocks":
        sites = [
            (np.array(cell) + 0.5) / count + low
            for low, size in members
            for cell in np.ndindex(*np.multiply(size, count))
        ]
        Path("sites.csv").write_text("".join("{},{},{}\n".format(*side * site) for site in sites))
        pattern = ["--sites", "sites.csv"]
    plain = ["--jagged", 0, "--chips", 0, "--density", 2400, *([] if cells == "blocks" else ["--size-spread", 0])]
    result = flinders("smash", "frame.stl", "-o", "a.glb", "--by", "weight", "--frames", "0..1", *pattern, *plain)
    exact = portal_frame_by_pynite(span, height, side)
    print(f"{result['pieces']} {cells}: {result['max_stress']:.0f} Pa, and {exact:.0f} Pa by PyNite")
    assert result["max_stress"] == pytest.approx(exact, rel=tolerance)
