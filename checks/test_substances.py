"""Real models break as each substance does, into solids that fill them once."""

import os
from itertools import cycle, product

import pytest
from conftest import ROOT, flinders, node
from solids import accepted_pieces, overlap_depth
from test_solids import MODELS, SEEDS, size_of

SUBSTANCES = sorted(path.stem for path in (ROOT / "crates/flinders/src/substance/data").glob("*.toml"))
# CI gives each model one substance, in turn.
PAIRS = list(product(MODELS, SUBSTANCES) if os.environ.get("FLINDERS_SWEEP") else zip(MODELS, cycle(SUBSTANCES)))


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
