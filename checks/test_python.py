"""The Python package."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import flinders as fl
import numpy as np
import pytest
import trimesh
from conftest import SAMPLES, flinders, table

POINTS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


def test_arrays_go_in_and_come_out():
    mesh = fl.Mesh(np.vstack([POINTS + 5, POINTS]), np.vstack([FACES + 4, FACES[:1]]).astype(np.int32)[::-1])
    pieces = fl.separate_pieces(mesh)
    assert pieces.attributes["piece"].tolist() == [1, 0, 0, 0, 0] and pieces.facts["pieces"] == 2
    assert pieces.selected("piece_1").tolist() == [True, False, False, False, False]
    assert np.array_equal(pieces.points[pieces.faces[1:]], POINTS[FACES[::-1]])
    assert fl.separate_pieces(mesh, output="some", piece=0).info()["volume"] == pytest.approx(1 / 6)
    mixed = fl.Mesh(POINTS, [[0, 1, 3, 2], [1, 2, 3]], uvs=POINTS[:, :2])
    assert [face.tolist() for face in mixed.faces] == [[0, 1, 3, 2], [1, 2, 3]] and mixed.triangles.shape == (3, 3)
    assert mixed.attributes.domain("uv") == "corner" and mixed.attributes["uv"][1].tolist() == [1, 0]
    assert fl.merge([fl.box(size=(1, 2, 3)), fl.box(position=np.array([5, 0, 0]))]).info()["volume"] == pytest.approx(7)


@pytest.mark.parametrize(
    ("points", "faces"),
    [
        (POINTS[:, :2], FACES),
        (POINTS.ravel(), FACES),
        (POINTS.astype(complex), FACES),
        (POINTS.astype(str), FACES),
        (POINTS * np.nan, FACES),
        (POINTS + np.inf, FACES),
        ([[0, 0], [1]], FACES),
        (None, None),
        (POINTS, FACES.astype(float)),
        (POINTS, FACES + 1),
        (POINTS, FACES - 1),
        (POINTS, FACES.astype(np.int32) - 1),
        (POINTS, FACES + 2**32),
        (POINTS, FACES[:, :2]),
        (POINTS, FACES[None]),
        (POINTS, [[0, 1, 2], []]),
        (POINTS, [[0, 1, 2.5]]),
        ([], FACES),
    ],
)
def test_wrong_arrays_raise(points, faces):
    with pytest.raises(fl.UsageError):
        fl.Mesh(points, faces)


def test_errors_are_typed_and_notes_are_warnings():
    with pytest.raises(fl.FileError, match="absent.glb"):
        fl.load("absent.glb")
    with pytest.raises(fl.UsageError, match="explode"):
        fl.separate_pieces(fl.box(), explode="far")
    with pytest.raises(fl.UsageError, match="finite"):
        fl.Mesh(POINTS, FACES, normals=POINTS[:2])
    with pytest.raises(TypeError, match="explod"):
        fl.separate_pieces(fl.box(), explod=1)
    with pytest.raises(fl.JobError, match="gap"):
        fl.shatter(fl.box(), count=5, gap=10)
    with pytest.warns(fl.NoteWarning, match="doesn't exist") as said:
        fl.separate_pieces(fl.box(), output="some", piece=3)
    assert (said[0].message.code, said[0].filename) == ("piece_out_of_range", __file__)


def test_functions_write_what_the_commands_write():
    wall = fl.load(SAMPLES / "wall.glb")
    flinders("shatter", SAMPLES / "wall.glb", "-o", "a.glb", "--count", 9, "--split")
    assert fl.shatter(wall, count=9).save("b.glb", split=True)[0].read_bytes() == Path("a.glb").read_bytes()
    flinders(
        "fragment", SAMPLES / "wall.glb", "-o", "a.glb", "--count", 9, "--threshold", "0s=1,1s=0", "--table", "a.csv"
    )
    clip = fl.fragment(wall, count=9, threshold={0: 1, 1: 0})
    assert clip.save("b.glb")[0].read_bytes() == Path("a.glb").read_bytes()
    assert clip.table["mass"].tolist() == [float(row["mass"]) for row in table("a.csv")]


def test_a_clip_has_the_motion_of_free_fall():
    clip = fl.fragment(fl.box(), count=5, threshold=0, speed=0, spin=(0, 90, 0), floor=False, frames=range(25))
    assert (len(clip), clip.frames, clip.fps, clip.level[-1]) == (5, range(25), 24, 0)
    start = np.stack([clip.table[axis] for axis in "xyz"], 1)
    assert clip.positions[24] == pytest.approx(start - (0, 9.81 / 2, 0))
    assert clip.transforms[24, 0] @ (1, 0, 0, 1) == pytest.approx([*clip.positions[24, 0] + (0, 0, -1), 1])
    assert len(clip.frame(24).parts) == 5 and np.isinf(clip.table["life"]).all()


def test_a_graph_takes_changes_and_meshes():
    flinders("separate", SAMPLES / "train.glb", "-o", "a.ply", "--save-graph", "a.toml")
    graph = fl.Graph.load("a.toml")
    report = graph.run({"out.path": "b.glb", "model": fl.merge([fl.box(), fl.box()])})
    assert report["nodes"]["pieces"]["pieces"] == 2 and report["files"][0].samefile("b.glb")
    assert graph.cook().facts["pieces"] == flinders("info", SAMPLES / "train.glb")["pieces"]
    with pytest.raises(fl.UsageError, match="no node"):
        graph.run({"modle": fl.box()})


def count_pieces(mesh):
    return fl.separate_pieces(mesh).facts["pieces"]


def test_pickles_keep_everything_and_forked_workers_work():
    mesh = fl.shatter(fl.load(SAMPLES / "vase.glb"), count=5)
    for thing in (mesh, fl.fragment(mesh, type="pieces", frames="0..9")):
        again = pickle.loads(pickle.dumps(thing))
        assert again.save("a.glb")[0].read_bytes() == thing.save("b.glb")[0].read_bytes()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_pieces, [mesh]).get(60) == count_pieces(mesh)


def test_trimesh_and_jupyter():
    theirs = fl.separate_pieces(fl.Mesh.from_trimesh(trimesh.creation.box((1, 2, 3)))).to_trimesh()
    assert theirs.is_watertight and theirs.volume == pytest.approx(6) and len(theirs.face_attributes["piece"]) == 12
    assert fl.box()._repr_png_()[:4] == fl.fragment(fl.box(), count=2)._repr_png_()[:4] == b"\x89PNG"


def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_work():
    clip = fl.fragment(fl.box(), count=2)

    def interrupt():
        while not list(Path().glob(".flinders-*")):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A process that was started in the background ignores it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        clip.render("a.gif", size="1000x1000", samples=64)
    while list(Path().glob(".flinders-*")):
        time.sleep(0.01)
    assert list(Path().iterdir()) == []


def interrupt(work):
    """Sends SIGINT once `work` has used some CPU time, and expects that to end it."""
    start = time.process_time()
    has_ended = threading.Event()

    def send():
        while not has_ended.wait(0.01):
            if time.process_time() > start + 0.5:
                os.kill(os.getpid(), signal.SIGINT)
                return

    # A process that was started in the background ignores it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=send, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        has_ended.set()


def assert_comes_to_rest():
    """Waits for half a second in which this process uses next to no CPU time. Each job here would go on for minutes."""
    for _ in range(20):
        before = time.process_time()
        time.sleep(0.5)
        if time.process_time() - before < 0.025:
            return
    pytest.fail("the work goes on after the interrupt")


def test_after_ctrl_c_a_cut_uses_no_more_cpu_time_and_the_next_call_works():
    interrupt(lambda: fl.fragment(fl.box(), count=500_000, threshold=0, frames="0..9000"))
    assert_comes_to_rest()
    assert len(fl.fragment(fl.box(), count=5)) == 5


def test_ctrl_c_stops_each_later_call_on_a_clip():
    clip = fl.fragment(fl.box(), count=2)
    for _ in range(2):
        interrupt(lambda: clip.render("a.gif", size="2000x2000", samples=64))
        assert_comes_to_rest()
    assert list(Path().iterdir()) == []
    assert len(clip.frame(96).parts) == 2


def test_the_stubs_are_current_and_the_package_has_the_command():
    made = subprocess.check_output([sys.executable, "-W", "ignore", "-m", "flinders._declared"], text=True)
    assert Path(fl.__file__).with_name("nodes.pyi").read_text() == made
    done = subprocess.run([sys.executable, "-m", "flinders", "info", "absent.glb"], capture_output=True, text=True)
    assert done.returncode == 1 and "absent.glb" in done.stderr


def test_smash_is_the_command_of_that_name():
    shot = fl.smash(fl.load(SAMPLES / "wall.glb"), by="ball", count=40, frames=range(20))
    result = flinders("smash", SAMPLES / "wall.glb", "-o", "a.glb", "--by", "ball", "--count", 40, "--frames", "0..19")
    assert len(shot.table["mass"]) == result["fragments"] > 0
    assert (shot.first_break, shot.max_stress) == (result["first_break"], result["max_stress"])
