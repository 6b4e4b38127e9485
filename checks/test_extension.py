"""Blender validates and installs the extension, and its operators give what the command does."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import bpy
import numpy as np
import pytest
import readers
import trimesh
from conftest import HERE, ROOT, SAMPLES, flinders
from in_blender import JOBS
from scipy.spatial import KDTree

PACKAGE = ROOT / "crates/python/flinders"
# As the operators were called, with Y up.
COMMANDS = {
    "separate": "separate --by shell --explode 0.25 --split",
    "shatter": "shatter --count 12 --substance concrete --at 1.1,3.5,-2 --split",
    "slice": "slice --grid 2,3,1 --split",
    "crumble": "fragment --count 12 --from-to left_right --thickness 3%",
    "smash": "smash --count 12 --by blast --dust 0 --grit 0 --at 1.1,3.5,-2",
}


def wheel_of_this_build():
    """maturin would build it all again, so this packs the package as it lies."""
    tag = f"cp310-abi3-{sysconfig.get_platform().replace('-', '_')}"
    info, path = "flinders-0.1.0.dist-info", Path(f"flinders-0.1.0-{tag}.whl")
    files = {f"flinders/{file.name}": file.read_bytes() for file in PACKAGE.iterdir() if file.is_file()}
    files[f"{info}/METADATA"] = b"Metadata-Version: 2.1\nName: flinders\nVersion: 0.1.0\n"
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"]).encode()
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return path


def places_and_uvs(path):
    meshes = trimesh.load(path).dump()
    return np.vstack([np.hstack([mesh.vertices, mesh.visual.uv]) for mesh in meshes])


def test_blender_installs_the_extension_and_each_operator_matches_its_command():
    build = [sys.executable, ROOT / "extension/build.py", wheel_of_this_build(), Path.cwd()]
    archive = subprocess.check_output(build, text=True).strip()
    (tool,) = Path(bpy.utils.resource_path("LOCAL")).glob("**/bl_pkg/cli/blender_ext.py")
    subprocess.run([sys.executable, tool, "validate", archive], check=True)
    profile = Path("profile").absolute()
    profile.mkdir()
    settings = os.environ | {"BLENDER_USER_RESOURCES": str(profile)}
    subprocess.run([sys.executable, HERE / "in_blender.py", archive], env=settings, check=True)
    found = json.loads(Path("found.json").read_text())
    assert found["has_panel"] and Path(found["package"]).is_relative_to(profile)

    for name, line in COMMANDS.items():
        command, *flags = line.split()
        flinders(command, f"{name}.glb", *flags, "-o", f"{name}_by_command.glb")
        frames, own = JOBS[name][1], found[name]
        made, expected = readers.saved(name, frames), readers.three(f"{name}_by_command.glb", frames)
        # Blender's transform differs from the file's in the last bit. Once pieces collide, the command itself moves
        # some by 3% for such a change.
        exact = 2 if name == "smash" else len(frames)
        readers.assert_same(made[:exact], expected[:exact], 1e-5)
        readers.assert_same(made, expected, 0.05)
        assert own["is_hidden"] and own["is_unchanged"] and own["keeps_materials"], name
        assert own["uv_names"][0] == own["uv_names"][1]
        assert own["largest_scale"] == pytest.approx([1, 2, 0.5])
    assert min(found["shatter"]["images"]["concrete_inside_normal"]) >= 256
    ours, commands = places_and_uvs("shattered.glb"), places_and_uvs("shatter_by_command.glb")
    assert KDTree(commands).query(ours)[0].max() < 1e-3

    # The wall was mirrored, and its scale keeps its volume.
    volume, bodies = flinders("info", SAMPLES / "wall.glb")["volume"], found["rigid_bodies"]
    assert [bodies["volume"], bodies["mass"]] == pytest.approx([volume, 2400 * volume], rel=1e-3)
    assert bodies["is_undone"] and bodies["is_shown"]
    assert found["escape"] == {"states": ["RUNNING_MODAL"] * 2 + ["CANCELLED"], "error": "cancelled", "objects": 1}
    assert found["controls"]["smash"][:3] == ["by", "substance", "power"] and "jagged" in found["controls"]["shatter"]
