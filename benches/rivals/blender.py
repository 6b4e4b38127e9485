"""Blender, through its Python module."""

import json
import math
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import workloads

from . import Answer, Trial

FRAMES = 100


def start() -> Any:
    bpy = import_module("bpy")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return bpy


def evaluated(bpy: Any) -> Any:
    return bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def store_islands(bpy: Any, domain: str) -> None:
    """Adds geometry nodes that keep the Mesh Island number as `piece`."""
    tree = bpy.data.node_groups.new("pieces", "GeometryNodeTree")
    store = tree.nodes.new("GeometryNodeStoreNamedAttribute")
    store.data_type, store.domain, store.inputs["Name"].default_value = "INT", domain, "piece"
    tree.interface.new_socket("in", in_out="INPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("out", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    for kind, socket in (("NodeGroupInput", "Geometry"), ("GeometryNodeInputMeshIsland", "Value")):
        tree.links.new(tree.nodes.new(kind).outputs[0], store.inputs[socket])
    tree.links.new(store.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    bpy.context.object.modifiers.new("pieces", "NODES").node_group = tree


def islands(bpy: Any) -> Answer:
    stored = evaluated(bpy).attributes["piece"].data
    numbers = np.zeros(len(stored), np.int32)
    stored.foreach_get("value", numbers)
    return {"pieces": int(numbers.max()) + 1}


def label(trial: Trial) -> Answer:
    bpy = start()
    bpy.ops.wm.ply_import(filepath=str(trial.model))
    evaluated(bpy)
    store_islands(bpy, "FACE")
    with trial.clock():
        evaluated(bpy)
    return islands(bpy)


def separate(trial: Trial) -> Answer:
    bpy = start()
    with trial.clock():
        bpy.ops.wm.ply_import(filepath=str(trial.model))
        store_islands(bpy, "POINT")
        bpy.ops.wm.ply_export(filepath=str(trial.folder / "theirs.ply"))
    return islands(bpy)


def split(trial: Trial) -> Answer:
    bpy = start()
    with trial.clock():
        bpy.ops.wm.ply_import(filepath=str(trial.model))
        bpy.ops.mesh.separate(type="LOOSE")
        bpy.ops.export_scene.gltf(filepath=str(trial.folder / "theirs.glb"))
    return {"pieces": len(bpy.data.objects)}


def read(trial: Trial) -> Answer:
    bpy = start()
    with trial.clock():
        bpy.ops.wm.obj_import(filepath=str(trial.model), validate_meshes=False)
    return {"faces": sum(len(mesh.polygons) for mesh in bpy.data.meshes)}


def fragment(trial: Trial) -> Answer:
    bpy = start()
    bpy.ops.wm.ply_import(filepath=str(trial.model))
    return crumble(bpy, bpy.context.object, trial)


def skin(trial: Trial) -> Answer:
    bpy = start()
    bpy.ops.import_scene.gltf(filepath=str(trial.model), disable_bone_shape=True)
    return crumble(bpy, next(own for own in bpy.data.objects if own.type == "MESH"), trial)


def imported_animation(trial: Trial) -> Any:
    bpy = start()
    bpy.ops.import_scene.gltf(filepath=str(trial.model))
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, FRAMES - 1
    return bpy


def gltf_import(trial: Trial) -> Answer:
    bpy = start()
    with trial.clock():
        bpy.ops.import_scene.gltf(filepath=str(trial.model))
        bpy.context.view_layer.update()
    return {}


def arrival(trial: Trial) -> Answer:
    """Our own extension, from the end of its simulation until the objects are in the scene."""
    bpy = start()
    bpy.ops.wm.ply_import(filepath=str(trial.model))
    sys.path.insert(0, str(Path(__file__).parents[2] / "extension"))
    source, task, arrival = (import_module(f"flinders_blender.{name}") for name in ("source", "task", "arrival"))
    model = source.read(bpy.context.object, bpy.context.evaluated_depsgraph_get())
    result = task.simulate("fragment", model.shape, {"count": str(trial.count)})
    with trial.clock():
        arrival.arrive(model, result, bpy.context, "crumble")
        bpy.context.view_layer.update()
    return {}


def fbx(trial: Trial) -> Answer:
    bpy = imported_animation(trial)
    # By default it writes a take for each action on each object, which takes far longer.
    one_take = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
    with trial.clock():
        bpy.ops.export_scene.fbx(filepath=str(trial.folder / "theirs.fbx"), **one_take)
    return {}


def abc(trial: Trial) -> Answer:
    bpy = imported_animation(trial)
    with trial.clock():
        bpy.ops.wm.alembic_export(filepath=str(trial.folder / "theirs.abc"), as_background_job=False)
    return {}


def crumble(bpy: Any, model: Any, trial: Trial) -> Answer:
    """Evaluates Explode and Solidify in each frame, after the modifiers that `model` has."""
    add = model.modifiers.new
    system = add("carriers", "PARTICLE_SYSTEM").particle_system.settings
    births = {"count": trial.count, "frame_start": 1, "frame_end": FRAMES // 2, "lifetime": FRAMES, "normal_factor": 2}
    spin = {"use_rotations": True, "use_dynamic_rotation": True, "angular_velocity_mode": "RAND"}
    for name, value in (births | spin | {"angular_velocity_factor": 3, "render_type": "NONE"}).items():
        setattr(system, name, value)
    add("cracks", "EXPLODE")
    add("thickness", "SOLIDIFY").thickness = 0.02
    with trial.clock():
        for frame in range(FRAMES):
            bpy.context.scene.frame_set(frame + 1)
    return {}


def pile(trial: Trial) -> Answer:
    bpy, bmesh = start(), import_module("bmesh")
    scene, bodies = bpy.context.scene, []
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, -0.5), scale=(100, 100, 1))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    bpy.context.object.rigid_body.collision_shape = "BOX"
    for place, points in workloads.rocks(trial.count):
        body, hull = bpy.data.objects.new("rock", bpy.data.meshes.new("rock")), bmesh.new()
        bmesh.ops.convex_hull(hull, input=list(map(hull.verts.new, points)))
        hull.to_mesh(body.data)
        body.location = place
        for collection in (scene.collection, scene.rigidbody_world.collection):
            collection.objects.link(body)
        bodies.append(body)
    places = []
    with trial.clock():
        for frame in range(1, FRAMES + 1):
            scene.frame_set(frame)
            if frame >= FRAMES - 1:
                places.append(np.array([body.matrix_world.translation for body in bodies]))
    return workloads.settled(places[0], places[1], 1 / scene.render.fps, up=2)


def render(trial: Trial) -> Answer:
    """Cycles on an animated GLB, from the camera that flinders chose for it."""
    bpy, vector = start(), import_module("mathutils").Vector
    shot = json.loads(trial.model.with_suffix(".json").read_text())
    bpy.ops.import_scene.gltf(filepath=str(trial.model))
    scene, camera = bpy.context.scene, shot["camera"]
    scene.frame_set(0)
    lowest = min((one.matrix_world @ vector(at)).z for one in scene.objects if one.scale.x > 0 for at in one.bound_box)
    bpy.ops.mesh.primitive_plane_add(size=200, location=(0, 0, lowest))
    bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0, -0.4))
    position, target = (vector((x, -z, y)) for x, y, z in (camera["position"], camera["look_at"]))
    bpy.ops.object.camera_add(location=position, rotation=(target - position).to_track_quat("-Z", "Y").to_euler())
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("sky")
    scene.camera.data.sensor_fit = "VERTICAL"
    scene.camera.data.angle_y = math.radians(camera["fov"])
    # Both of these spare Blender work.
    scene.cycles.use_denoising, scene.render.use_persistent_data = False, True
    scene.render.engine, scene.cycles.samples = "CYCLES", 16
    scene.render.resolution_x, scene.render.resolution_y = shot["size"]
    scene.frame_start, scene.frame_end = shot["frames"][0], shot["frames"][-1]
    scene.render.filepath = f"{trial.folder}/theirs/####"
    with trial.clock():
        bpy.ops.render.render(animation=True)
    return {}
