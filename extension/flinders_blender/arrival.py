"""Puts a result into the scene, in a collection of its own, and hides its source."""

from typing import Any

import numpy as np

from .blender import TO_OURS, bpy, values
from .keys import animate
from .meshes import MeshMaker
from .source import Source
from .task import Result

# That of water, in kilograms for a cubic metre, for pieces of no substance.
USUAL_DENSITY = 1000


def still_objects(source: Source, result: Result) -> list[Any]:
    (shape,) = result.shapes
    maker, labels = MeshMaker(source, shape), shape.attribute("piece")
    has_densities = any(name == "piece_density" for name, _, _ in shape.attributes())
    densities = shape.attribute("piece_density") if has_densities else np.full(len(labels), USUAL_DENSITY)
    order = np.argsort(labels, kind="stable")
    objects = []
    for faces in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []:
        name, pivot = f"{source.object.name}_piece_{labels[faces[0]]}", maker.box_centre(faces)
        thing = bpy.data.objects.new(name, maker.mesh(name, faces, pivot))
        thing.location, thing.rotation_euler, thing.scale = pivot @ TO_OURS, source.rotation.to_euler(), source.scale
        thing["density"] = float(densities[faces[0]])
        objects.append(thing)
    return objects


def moving_objects(source: Source, result: Result, scene: Any, name: str) -> list[Any]:
    assert result.poses is not None
    makers = [MeshMaker(source, shape) for shape in result.shapes]
    seen = np.flatnonzero((result.poses[..., 7] > 0).any(axis=0))
    meshes: dict[tuple[int, int], Any] = {}
    objects = []
    for own_name, shape, first, end, pivot in (result.actors[actor] for actor in seen):
        own_name = f"{source.object.name}_{own_name}"
        # Dust and grit have a few shapes, each many times.
        if (shape, first) not in meshes:
            meshes[shape, first] = makers[shape].mesh(own_name, np.arange(first, end), np.array(pivot))
        objects.append(bpy.data.objects.new(own_name, meshes[shape, first]))
    animate(objects, result.poses[:, seen], source, scene.frame_start, name)
    scene.frame_end = max(scene.frame_end, scene.frame_start + len(result.poses) - 1)
    return objects


def volume_of(thing: Any) -> float:
    points = values(thing.data.vertices, "co", 3, np.float32) * thing.scale
    return abs(float(np.linalg.det(points[values(thing.data.loop_triangles, "vertices", 3, np.int32)]).sum())) / 6


def make_rigid_bodies(objects: list[Any], context: Any) -> None:
    """They sleep until something touches them."""
    if context.scene.rigidbody_world is None:
        bpy.ops.rigidbody.world_add()
    world = context.scene.rigidbody_world
    world.collection = world.collection or bpy.data.collections.new("RigidBodyWorld")
    for thing in objects:
        world.collection.objects.link(thing)
    context.view_layer.update()
    for thing in objects:
        body = thing.rigid_body
        body.mass = thing["density"] * volume_of(thing)
        body.collision_shape, body.use_deactivation, body.use_start_deactivated = "CONVEX_HULL", True, True


def arrive(source: Source, result: Result, context: Any, tool_name: str) -> list[Any]:
    original, scene = source.object, context.scene
    collection = bpy.data.collections.new(f"{original.name} {tool_name}")
    is_still = result.poses is None
    objects = still_objects(source, result) if is_still else moving_objects(source, result, scene, collection.name)
    for thing in objects:
        collection.objects.link(thing)
    scene.collection.children.link(collection)
    original.hide_set(True)
    original.hide_render = True
    return objects
