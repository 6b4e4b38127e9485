"""Real models break as each substance does, into solids that fill them once."""

import json
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pytest
from conftest import IS_SWEEP, ROOT, SAMPLES, flinders, node
from solids import accepted_pieces, overlap_depth
from test_pictures import CUT_OUT, SIZE, blender_picture, overlap, read, share_of_like_hue
from test_solids import MODELS, SEEDS, size_of

SUBSTANCES = sorted(path.stem for path in (ROOT / "crates/flinders/src/substance/data").glob("*.toml"))
# CI gives each model one substance, in turn.
PAIRS = list(product(MODELS, SUBSTANCES) if IS_SWEEP else zip(MODELS, cycle(SUBSTANCES)))


@pytest.mark.parametrize("model, substance", PAIRS, ids=lambda value: getattr(value, "name", value))
def test_pieces_are_solids_that_fill_the_model_once(model, substance):
    whole = flinders("shatter", model, "-o", "a.glb", "--fuse", "--count", 1)
    for seed in SEEDS:
        flags = ("--substance", substance, "--count", 30, "--detail", 150, "--seed", seed, "--split")
        result = flinders("shatter", model, "-o", "a.glb", *flags)
        pieces = accepted_pieces("a.glb")
        assert len(pieces) == result["pieces"]
        assert 0.75 * 30 <= len(pieces) <= 1.25 * 30 + whole["pieces"]
        assert result["volume"] == pytest.approx(whole["volume"], rel=1e-5)
        assert sum(piece.volume() for piece in pieces) == pytest.approx(whole["volume"], rel=1e-4)
        assert overlap_depth(pieces) < 1e-6 * size_of(model)


@pytest.mark.parametrize("substance", SUBSTANCES)
def test_the_file_is_valid(substance):
    flinders("shatter", MODELS[-4], "-o", "a.glb", "--substance", substance, "--count", 10, "--split")
    assert node("validate.js", "a.glb") == []


def likeness_of_grain(a, b):
    """How the differences in brightness between nearby pixels correlate. Lighting changes those little."""
    inside = (a[..., 3] == 1) & (b[..., 3] == 1)
    inside = inside[2:] & inside[:-2]
    steps = [np.log(picture[2:, :, 1] + 0.05) - np.log(picture[:-2, :, 1] + 0.05) for picture in (a, b)]
    return np.corrcoef(*(step[inside].clip(-0.2, 0.2) for step in steps))[0, 1]


@pytest.mark.parametrize("substance", ["concrete", "stone", "wood"])
def test_a_cut_face_looks_the_same_in_blender_and_three_js(substance):
    # Two sites make one crack. The larger piece is the lower, and is seen from above.
    flags = ("--substance", substance, "--points", "0,0.5,0;0,1.5,0", "--chips", 0, "--jagged", "0.5%")
    flinders("shatter", SAMPLES / "statue.glb", "-o", "halves/{piece}.glb", *flags, "--inside-uv-scale", "60cm")
    lower = min(Path("halves").glob("*.glb"), key=lambda path: flinders("info", path)["bounds"]["min"][1])
    camera = flinders("render", lower, "-o", "ours.png", "--camera", "0,1.9,0.2", "--look-at", "0,1,0", *CUT_OUT)[
        "camera"
    ]
    node("draw_three.js", lower.resolve(), "three.png", *SIZE, json.dumps(camera))
    ours = read("ours.png")
    for theirs in (blender_picture(lower, camera, 0), read("three.png")):
        assert overlap(ours, theirs) > 0.97
        assert share_of_like_hue(ours, theirs) > 0.95
        assert likeness_of_grain(ours, theirs) > 0.5
