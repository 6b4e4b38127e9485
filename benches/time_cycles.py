"""Times Blender's Cycles on an animated GLB, from a given camera. Prints one line of JSON.

Arguments: the GLB, the JSON of `flinders render`, and a folder for the frames. Importing is not timed.
"""

import json
import math
import sys
import time

import bpy  # type: ignore[import-not-found, import-untyped, unused-ignore]
from mathutils import Vector  # type: ignore[import-not-found, unused-ignore]


def main(model: str, shot_json: str, folder: str) -> None:
    shot = json.loads(shot_json)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=model)
    scene, camera = bpy.context.scene, shot["camera"]
    scene.frame_set(0)
    lowest = min((one.matrix_world @ Vector(at)).z for one in scene.objects if one.scale.x > 0 for at in one.bound_box)
    bpy.ops.mesh.primitive_plane_add(size=200, location=(0, 0, lowest))
    bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0, -0.4))
    position, target = (Vector((x, -z, y)) for x, y, z in (camera["position"], camera["look_at"]))
    bpy.ops.object.camera_add(location=position, rotation=(target - position).to_track_quat("-Z", "Y").to_euler())
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("sky")
    scene.camera.data.sensor_fit = "VERTICAL"
    scene.camera.data.angle_y = math.radians(camera["fov"])
    # Both of these spare Blender work.
    scene.cycles.use_denoising, scene.render.use_persistent_data = False, True
    scene.render.engine, scene.cycles.samples = "CYCLES", 16
    scene.render.resolution_x, scene.render.resolution_y = shot["size"]
    scene.frame_start, scene.frame_end, scene.render.filepath = shot["frames"][0], shot["frames"][-1], f"{folder}/####"
    start = time.perf_counter()
    bpy.ops.render.render(animation=True)
    print(json.dumps({"peer": "Cycles", "version": bpy.app.version_string, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
