"""Godot's importer makes collision shapes of our colliders."""

import subprocess
import time
from pathlib import Path

from conftest import SAMPLES, flinders

SCRIPT = """extends SceneTree

func count(node, kind):
	var found = 1 if node.is_class(kind) and (kind != "CollisionShape" or node.shape is ConvexPolygonShape) else 0
	for child in node.get_children():
		found += count(child, kind)
	return found

func _init():
	var scene = load("res://a.glb").instance()
	print("found ", count(scene, "MeshInstance"), " ", count(scene, "CollisionShape"))
	quit()
"""


def test_each_piece_gets_a_convex_shape_and_no_collider_is_drawn():
    pieces = flinders("shatter", SAMPLES / "wall.glb", "-o", "a.glb", "--count", 8, "--colliders", "hull")["pieces"]
    Path("project.godot").write_text("config_version=4\n")
    Path("count.gd").write_text(SCRIPT)
    godot = "godot3-server"
    # The editor imports in the background, and has no flag to quit after that.
    with subprocess.Popen([godot, "--editor"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as editor:
        deadline = time.monotonic() + 120
        while not any(file.stat().st_size for file in Path().glob(".import/*.md5")) and time.monotonic() < deadline:
            time.sleep(0.2)
        editor.kill()
    said = subprocess.run([godot, "--script", "count.gd"], timeout=60, capture_output=True, text=True)
    assert f"found {pieces + 1} {pieces}" in said.stdout, said.stderr
