"""Real models become solids: fused, hollowed, in an exact count of pieces, and sliced for a printer."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import CORPUS, SAMPLES, SHOTS, flinders, sample
from PIL import Image
from solids import accepted_pieces, overlap_depth
from test_corpus import NAMES

SEEDS = range(int(os.environ.get("FLINDERS_SEEDS", 1)))

# In cubic metres, where libigl's generalised winding number passes one half.
ENCLOSED = {
    "dungeon/barrel_large.glb": 3.88,
    "dungeon/bottle_A_green.glb": 0.053,
    "dungeon/box_large.glb": 2.24,
    "dungeon/pillar.glb": 5.01,
    "dungeon/table_medium.glb": 1.14,
    "dungeon/wall_arched.glb": 7.53,
    "medieval/building_tower_A_red.gltf": 1.19,
    "medieval/building_church_red.gltf": 0.513,
    "medieval/building_castle_red.gltf": 5.14,
}
CHARACTERS = sorted(path for path in (SHOTS / "characters").iterdir() if path.suffix in (".glb", ".fbx"))
MODELS = [CORPUS / name for name in NAMES] + [SHOTS / name for name in ENCLOSED] + CHARACTERS


def size_of(model):
    bounds = flinders("info", model)["bounds"]
    return np.linalg.norm(np.subtract(bounds["max"], bounds["min"]))


@pytest.mark.parametrize("flags", [["--fuse"], ["--hollow", "2%"]], ids=["fused", "hollow"])
@pytest.mark.parametrize("model", sample(MODELS, 2), ids=lambda model: model.name)
def test_pieces_of_a_fused_model_are_solids_that_do_not_overlap(model, flags):
    for seed in SEEDS:
        result = flinders("shatter", model, "-o", "a.glb", "--count", 40, "--seed", seed, "--split", *flags)
        pieces = accepted_pieces("a.glb")
        assert len(pieces) == result["pieces"]
        assert sum(piece.volume() for piece in pieces) == pytest.approx(result["volume"], rel=1e-4)
        assert overlap_depth(pieces) < 1e-6 * size_of(model)


@pytest.mark.parametrize("name", ENCLOSED)
def test_a_game_asset_is_as_full_as_it_looks(name):
    result = flinders("shatter", SHOTS / name, "-o", "a.glb", "--fuse", "--count", 1)
    assert result["volume"] == pytest.approx(ENCLOSED[name], rel=0.03)


@pytest.mark.parametrize("name", ENCLOSED)
def test_before_the_break_an_asset_looks_as_it_did(name):
    flinders("shatter", SHOTS / name, "-o", "a.glb", "--hollow", "2%", "--count", 50)
    bounds = flinders("info", SHOTS / name)["bounds"]
    centre = np.add(bounds["min"], bounds["max"]) / 2
    for direction in ([1, 0.7, 1.5], [-0.7, 1, -1.5]):
        camera = centre + size_of(SHOTS / name) * np.array(direction)
        view = ["--size", "320x320", "--ground=false", "--samples", 4]
        view += [f"--{flag}={x},{y},{z}" for flag, (x, y, z) in (("camera", camera), ("look-at", centre))]
        flinders("render", SHOTS / name, "-o", "before.png", *view)
        flinders("render", "a.glb", "-o", "after.png", *view)
        before, after = (np.asarray(Image.open(path).convert("RGB"), float) for path in ("before.png", "after.png"))
        assert before.std() > 5, "the picture is empty"
        assert (np.abs(before - after).max(axis=2) > 40).mean() < 0.005


@pytest.mark.parametrize("count", [1, 25, 200])
@pytest.mark.parametrize(
    "name", ["dungeon/barrel_large.glb", "dungeon/table_medium.glb", "medieval/building_church_red.gltf"]
)
def test_an_exact_count_is_met(name, count):
    flinders("shatter", SHOTS / name, "-o", "a.glb", "--exact-count", "--count", count, "--split")
    pieces = accepted_pieces("a.glb")
    assert len(pieces) == count
    for piece in pieces:
        assert len([lump for lump in piece.decompose() if lump.volume() > 0]) == 1


@pytest.mark.parametrize(
    "model, fit",
    [
        (SAMPLES / "vase.glb", (220, 250, 220)),
        (SHOTS / "dungeon/bottle_A_green.glb", (220, 250, 220)),
        (SHOTS / "medieval/building_church_red.gltf", (500, 600, 500)),
    ],
    ids=["vase", "bottle", "church"],
)
def test_a_slicer_takes_each_piece_as_it_is(model, fit):
    box = ",".join(f"{side}mm" for side in fit)
    flags = ("--fuse", "--fit", box, "--dowels", "4mm", "--out-unit", "mm")
    result = flinders("slice", model, "-o", "parts/{piece}.stl", *flags)
    files = sorted(Path("parts").glob("*.stl"))
    assert len(files) == result["pieces"] > 2
    report = subprocess.check_output(["prusa-slicer", "--info", *files], text=True)
    blocks = report.split(".stl]")[1:]
    assert len(blocks) == len(files)
    for block in blocks:
        values = dict(line.replace(" ", "").split("=") for line in block.splitlines() if "=" in line)
        assert values["manifold"] == "yes", block
        assert not {"open_edges", "facets_reversed", "edges_fixed", "degenerate_facets"} & set(values), block
        for axis, side in zip("xyz", fit, strict=True):
            assert float(values[f"size_{axis}"]) <= side + 1e-3, block
