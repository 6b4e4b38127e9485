"""Pictures from flinders beside Blender's of the baked GLB, and movies in other programs."""

import json
import math
import os
import subprocess

import bpy
import numpy as np
import pytest
from conftest import CORPUS, SAMPLES, flinders
from mathutils import Vector
from PIL import Image

SIZE = (320, 240)
CUT_OUT = ["--size", "320x240", "--background", "transparent", "--ground=false"]
MODELS = [
    "trimesh/Duck.glb",
    "trimesh/CesiumMilkTruck.glb",
    "trimesh/BoxTextured.glb",
    "trimesh/fuze.obj",
    "kenney/building-small-a.glb",
    "trimesh/bunny.ply",
]


def blender_picture(path, camera, frame):
    """The colours of the surfaces, under an even white sky and without its reflection."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    for material in bpy.data.materials:
        material.node_tree.nodes["Principled BSDF"].inputs["Specular IOR Level"].default_value = 0
    position, target = (Vector((x, -z, y)) for x, y, z in (camera["position"], camera["look_at"]))
    bpy.ops.object.camera_add(location=position, rotation=(target - position).to_track_quat("-Z", "Y").to_euler())
    scene = bpy.context.scene
    scene.camera = bpy.context.object
    scene.camera.data.sensor_fit, scene.camera.data.clip_start = "VERTICAL", 1e-3
    scene.camera.data.angle_y = math.radians(camera["fov"])
    scene.world = bpy.data.worlds.new("sky")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 24, 0, False
    scene.cycles.filter_width = 1
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.render.film_transparent, scene.render.filepath = True, os.path.abspath("blender.png")
    scene.frame_set(frame)
    bpy.ops.render.render(write_still=True)
    return read("blender.png")


def read(path):
    return np.asarray(Image.open(path).convert("RGBA"), float) / 255


def overlap(a, b):
    a, b = a[..., 3] > 0.5, b[..., 3] > 0.5
    return (a & b).sum() / (a | b).sum()


def share_of_like_hue(a, b):
    inside = (a[..., 3] == 1) & (b[..., 3] == 1)
    a, b = (picture[inside][:, :3] + 0.1 for picture in (a, b))
    return (np.abs(a / a.sum(axis=1, keepdims=True) - b / b.sum(axis=1, keepdims=True)).max(axis=1) < 0.06).mean()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("frame", [0, 20])
def test_frames_match_blender_in_silhouette_and_texture(name, frame):
    flinders("fragment", CORPUS / name, "-o", "a.glb", "--frames", "0..20", "--save-graph", "a.toml")
    camera = flinders("render", "a.toml", "-o", "live.png", "--frame", frame, *CUT_OUT)["camera"]
    position, target = (",".join(map(str, camera[key])) for key in ("position", "look_at"))
    flinders(
        "render", "a.glb", "-o", "baked.png", "--frame", frame, f"--camera={position}", "--look-at", target, *CUT_OUT
    )
    theirs = blender_picture("a.glb", camera, frame)
    for ours in map(read, ["live.png", "baked.png"]):
        print(name, frame, overlap(ours, theirs), share_of_like_hue(ours, theirs))
        assert overlap(ours, theirs) >= 0.97
        assert share_of_like_hue(ours, theirs) >= 0.9


def test_skins_morphs_and_curves_from_blender_play_as_they_do_there():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_monkey_add(location=(2.5, 0, 0))
    monkey = bpy.context.object
    monkey.shape_key_add()
    stretch = monkey.shape_key_add()
    for point in stretch.data:
        point.co.z *= 2
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.mesh.primitive_cylinder_add(radius=0.4, location=(0, 0, 1))
    arm = bpy.context.object
    arm.parent, arm.modifiers.new("skin", "ARMATURE").object = rig, rig
    arm.vertex_groups.new(name="Bone").add(range(len(arm.data.vertices)), 1, "REPLACE")
    bone = rig.pose.bones[0]
    for frame, amount in [(0, 0), (24, 1)]:
        stretch.value, bone.rotation_quaternion.z, monkey.scale.x = amount, amount, 1 - amount / 2
        for owner, key in [(stretch, "value"), (bone, "rotation_quaternion"), (monkey, "scale")]:
            owner.keyframe_insert(key, frame=frame)
    bpy.ops.export_scene.gltf(filepath="rig.glb", export_force_sampling=False, export_animation_mode="ACTIVE_ACTIONS")
    camera = flinders("render", "rig.glb", "-o", "a.png", "--frame", 15, *CUT_OUT)["camera"]
    assert overlap(read("a.png"), blender_picture("rig.glb", camera, 15)) >= 0.97


def test_movies_have_their_frames_size_and_rate():
    for name in ("a.mp4", "a.gif"):
        flinders(
            "fragment", SAMPLES / "wall.glb", "-o", "a.glb", "--frames", "0..11", "--preview", name, "--size", "161x90"
        )
    entries = "stream=width,height,nb_frames,r_frame_rate"
    probed = subprocess.check_output(["ffprobe", "-v", "error", "-show_entries", entries, "-of", "json", "a.mp4"])
    assert json.loads(probed)["streams"] == [{"width": 162, "height": 90, "r_frame_rate": "24/1", "nb_frames": "12"}]
    with Image.open("a.gif") as gif:
        assert (gif.size, gif.n_frames) == ((161, 90), 12)
