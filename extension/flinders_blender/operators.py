"""An operator for each tool. From the panel it works in the background, and Escape cancels it."""

import re
from typing import Any

import flinders

from . import controls, source
from .arrival import arrive, make_rigid_bodies
from .blender import bpy, mathutils
from .task import Task
from .tools import Param, Tool, params_of

POLL_SECONDS = 0.05


def selected_meshes(context: Any) -> list[Any]:
    return [thing for thing in context.selected_objects if thing.type == "MESH"]


def cursor_values(tool: Tool, cursor: Any, values: dict[str, str]) -> dict[str, str]:
    """What the 3D cursor says. One that is still at the world's origin has not been placed, and says nothing."""
    at = controls.vector_text(cursor.location)
    if not any(cursor.location):
        return {}
    if tool.name == "slice":
        normal = controls.vector_text(cursor.matrix.to_3x3() @ mathutils.Vector((0, 0, 1)))
        return {} if {"grid", "fit"} & set(values) else {"planes": f"{at},{normal}"}
    is_aimed = tool.name == "shatter" or values.get("by", "drop") != "drop"
    return {"at": at} if is_aimed else {}


class ToolOperator:
    tool: Tool
    params: dict[str, Param]
    layout: Any
    properties: Any
    report: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.mode == "OBJECT" and bool(selected_meshes(context))

    def values(self, scene: Any) -> dict[str, str]:
        values = controls.given(self, self.params)
        if getattr(self, "use_cursor", False):
            values = cursor_values(self.tool, scene.cursor, values) | values
        if self.tool.command:
            values["fps"] = controls.number_text(scene.render.fps / scene.render.fps_base)
        elif "at" in values and "substance" not in values:
            values.setdefault("pattern", "impact")
        return values

    def start(self, context: Any) -> bool:
        try:
            depsgraph = context.evaluated_depsgraph_get()
            self.sources = [source.read(thing, depsgraph) for thing in selected_meshes(context)]
        except (ValueError, flinders.Error) as error:
            self.report({"ERROR"}, str(error))
            return False
        self.task = Task(self.tool, [own.shape for own in self.sources], self.values(context.scene))
        return True

    def advised(self, text: str) -> str:
        """With the names of controls, in place of flags."""

        def control(flag: re.Match[str]) -> str:
            return f'"{flag[1].replace("-", " ").capitalize()}"'

        return re.sub(r"--([a-z][a-z-]*)", control, text)

    def finish(self, context: Any) -> set[str]:
        if self.task.error is not None:
            self.report({"ERROR"}, self.advised(self.task.error))
            return {"CANCELLED"}
        objects = []
        for own, result in zip(self.sources, self.task.results, strict=True):
            objects += arrive(own, result, context, self.tool.name)
            for note in result.notes:
                self.report({"INFO"}, f"{own.object.name}: {self.advised(note['text'])}")
        if getattr(self, "rigid_bodies", False):
            make_rigid_bodies(objects, context)
        return {"FINISHED"}

    def execute(self, context: Any) -> set[str]:
        if not self.start(context):
            return {"CANCELLED"}
        self.task.thread.join()
        return self.finish(context)

    def invoke(self, context: Any, event: Any) -> set[str]:
        if not self.start(context):
            return {"CANCELLED"}
        self.timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set(f"flinders: {self.tool.name}. Escape cancels")
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type != "ESC" and self.task.thread.is_alive():
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return {"CANCELLED"} if event.type == "ESC" else self.finish(context)

    def cancel(self, context: Any) -> None:
        self.task.cancel()
        context.window_manager.event_timer_remove(self.timer)
        context.workspace.status_text_set(None)

    def draw(self, context: Any) -> None:
        self.layout.use_property_split = True
        controls.draw(self.layout, self, self.params, list(self.tool.main))
        for key in ("use_cursor", "rigid_bodies"):
            if hasattr(self, key):
                self.layout.prop(self, key)
        header, body = self.layout.panel(f"flinders_{self.tool.name}", default_closed=True)
        header.label(text="More")
        if body:
            controls.draw(body, self, self.params, [key for key in self.params if key not in self.tool.main])


def operator_of(tool: Tool) -> type:
    params = params_of(tool)
    properties = {key: controls.property_of(param) for key, param in params.items()}
    if tool.name in ("shatter", "slice", "smash"):
        about = "Hit it at the 3D cursor, or cut it across the cursor's Z axis, unless that lies at the world's origin"
        properties["use_cursor"] = bpy.props.BoolProperty(name="At the 3D cursor", description=about, default=True)
    if not tool.command:
        about = "Make the pieces Blender's own rigid bodies, with their true masses"
        properties["rigid_bodies"] = bpy.props.BoolProperty(name="Rigid bodies", description=about)
    members = {
        "bl_idname": f"flinders.{tool.name}",
        "bl_label": tool.name.capitalize(),
        "bl_description": tool.help,
        "bl_options": {"REGISTER", "UNDO"},
        "__annotations__": properties,
        "tool": tool,
        "params": params,
    }
    return type(f"FLINDERS_OT_{tool.name}", (ToolOperator, bpy.types.Operator), members)
