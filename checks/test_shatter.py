"""Every model of the corpus shatters into pieces that manifold3d takes as solids, as they stand in the file."""

import os

import pytest
from conftest import CORPUS, flinders, node, sample
from glb import Glb
from manifold3d import Error
from solids import solid
from test_corpus import EXPECTED, NAMES, TEXTURED

SELF_INTERSECTING = ["trimesh/Duck.glb"]
SEEDS = range(int(os.environ.get("FLINDERS_SEEDS", 1)))


@pytest.mark.parametrize("count", [10, 100, 1000])
@pytest.mark.parametrize("name", sample(NAMES, 1))
def test_pieces_are_closed_and_add_up(name, count, record_property):
    for seed in SEEDS:
        result = flinders("shatter", CORPUS / name, "-o", "a.glb", "--count", count, "--seed", seed, "--split")
        glb = Glb("a.glb")
        solids = [solid(glb.corners(piece)) for piece in glb.nodes()]
        assert len(solids) == result["pieces"] >= count / 2
        assert [at for at, piece in enumerate(solids) if piece.status() != Error.NoError] == []
        assert sum(piece.volume() for piece in solids) == pytest.approx(result["volume"], rel=1e-4)
        is_sound = EXPECTED[name].get("closed") and name not in SELF_INTERSECTING
        if is_sound:
            assert "self_intersecting" not in [note["code"] for note in result["notes"]]
            assert result["volume"] == pytest.approx(flinders("info", CORPUS / name)["volume"], rel=1e-6)
        record_property("tally", (len(solids), bool(is_sound)))


@pytest.mark.parametrize("name", TEXTURED)
def test_rough_pieces_make_a_valid_file_and_collapse(name):
    flinders("shatter", CORPUS / name, "-o", "a.glb", "--count", 20, "--roughness", "1%", "--split")
    assert node("validate.js", "a.glb") == []
    pieces = len(Glb("a.glb").nodes())
    assert (
        flinders("fragment", "a.glb", "-o", "b.glb", "--type", "pieces", "--collide", "--frames", "0..50")["fragments"]
        == pieces
    )
