"""Works the extension in a Blender of its own, with a clean profile: in_blender.py ZIP. It writes what it finds."""

import json
import sys
import time
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
from conftest import SAMPLES
from readers import blender_triangles

CURSOR = (1.1, 2, 3.5)
# Each operator with its keywords, and the frames to look at.
JOBS = {
    "separate": ({"explode": 0.25, "by": "shell"}, [0]),
    "shatter": ({"count": 12, "substance": "concrete"}, [0]),
    "slice": ({"grid": (2, 1, 3)}, [0]),
    "crumble": ({"count": 12, "from_to": "left_right", "thickness": 3}, [0, 20, 60]),
    "smash": ({"count": 12, "by": "blast", "dust": 0, "grit": 0}, [0, 12, 14]),
}


def place(name, scale=(1, 2, 0.5)):
    """A textured sample as the only object, moved, turned and scaled, and saved in the world's space."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(SAMPLES / name))
    meshes = [thing for thing in bpy.data.objects if thing.type == "MESH"]
    bpy.context.view_layer.objects.active = meshes[0]
    if len(meshes) > 1:
        bpy.ops.object.join()
    thing = bpy.context.object
    thing.rotation_mode = "XYZ"
    thing.location, thing.rotation_euler, thing.scale = (1, 2, 3), (0, 0, 0.5), scale
    bpy.context.scene.frame_start = 0
    bpy.context.scene.cursor.location = CURSOR
    bpy.context.view_layer.update()
    return thing


def run(name, keywords, frames):
    thing = place("train.glb" if name == "separate" else "wall.glb")
    bpy.ops.export_scene.gltf(filepath=f"{name}.glb")
    before = [len(thing.data.polygons), np.array(thing.matrix_world).tolist()]
    assert getattr(bpy.ops.flinders, name)(**keywords) == {"FINISHED"}
    (collection,) = bpy.data.collections
    pieces = list(collection.objects)
    found = {
        "is_hidden": thing.hide_get() and thing.hide_render,
        "is_unchanged": before == [len(thing.data.polygons), np.array(thing.matrix_world).tolist()],
        "keeps_materials": set(thing.data.materials) <= {own for piece in pieces for own in piece.data.materials},
        "uv_names": [
            sorted(thing.data.uv_layers.keys()),
            sorted({key for own in pieces for key in own.data.uv_layers.keys()}),
        ],
        "largest_scale": np.max([piece.scale for piece in pieces], axis=0).tolist(),
        "images": {image.name: list(image.size) for image in bpy.data.images},
    }
    bpy.data.objects.remove(thing)
    for frame in frames:
        blender_triangles(frame).astype(float).tofile(f"{name}.{frame}.bin")
    if name == "shatter":
        bpy.ops.export_scene.gltf(filepath="shattered.glb")
    return found


def rigid_bodies():
    place("wall.glb", scale=(-1, 2, 0.5))
    bpy.ops.ed.undo_push()
    counts = [len(bpy.data.objects), len(bpy.data.materials), len(bpy.data.collections)]
    bpy.ops.flinders.shatter("EXEC_DEFAULT", True, count=10, substance="concrete", rigid_bodies=True)
    found = {"mass": sum(thing.rigid_body.mass for thing in bpy.data.objects if thing.rigid_body)}
    found["volume"] = float(
        np.linalg.det(blender_triangles(0, bpy.context.scene.collection.children[0].objects)).sum() / 6
    )
    bpy.ops.ed.undo()
    found["is_undone"] = counts == [len(bpy.data.objects), len(bpy.data.materials), len(bpy.data.collections)]
    return found | {"is_shown": not any(thing.hide_get() for thing in bpy.data.objects)}


def by_hand(name, **keywords):
    """The operator's own methods on a stand-in, since a Blender without windows sends no events and draws nothing."""
    made = getattr(bpy.types, f"FLINDERS_OT_{name}")
    properties = bpy.context.window_manager.operator_properties_last(f"flinders.{name}")
    for key, value in keywords.items():
        setattr(properties, key, value)
    operator = made.__bases__[0]()
    vars(operator).update({key: getattr(properties, key) for key in made.__annotations__})
    vars(operator).update(tool=made.tool, params=made.params, properties=properties, layout=MagicMock())
    return operator


def escape():
    place("statue.glb")
    operator, context = by_hand("shatter", count=200_000), MagicMock(wraps=bpy.context)
    context.configure_mock(selected_objects=bpy.context.selected_objects, scene=bpy.context.scene)
    context.configure_mock(window_manager=MagicMock(), workspace=MagicMock())
    states = [operator.invoke(context, None)]
    time.sleep(0.3)
    states.append(operator.modal(context, SimpleNamespace(type="TIMER")))
    states.append(operator.modal(context, SimpleNamespace(type="ESC")))
    return {"states": [state for (state,) in states], "error": operator.task.error, "objects": len(bpy.data.objects)}


def controls(name):
    operator = by_hand(name)
    operator.layout.panel.return_value = MagicMock(), operator.layout
    operator.draw(bpy.context)
    return [call.args[1] for call in operator.layout.row().prop.call_args_list]


if __name__ == "__main__":
    # The extension must use the wheel that it brings.
    sys.path[:] = [folder for folder in sys.path if "crates" not in folder]
    assert bpy.ops.extensions.package_install_files(
        filepath=sys.argv[1], repo="user_default", enable_on_install=True
    ) == {"FINISHED"}
    found = {name: run(name, *job) for name, job in JOBS.items()}
    found |= {"rigid_bodies": rigid_bodies(), "escape": escape(), "controls": {name: controls(name) for name in JOBS}}
    found |= {"package": sys.modules["flinders"].__file__, "has_panel": hasattr(bpy.types, "FLINDERS_PT_tools")}
    with open("found.json", "w") as file:
        json.dump(found, file)
