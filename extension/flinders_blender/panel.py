"""The tab in the 3D viewport's sidebar."""

from typing import Any

from .blender import bpy
from .tools import Tool


def panel_of(tools: list[Tool]) -> type:
    def draw(self: Any, context: Any) -> None:
        column = self.layout.column(align=True)
        column.scale_y = 1.3
        for tool in tools:
            column.operator(f"flinders.{tool.name}", icon=tool.icon)
        self.layout.label(text="Then adjust it in the redo panel (F9)")

    place = {"bl_space_type": "VIEW_3D", "bl_region_type": "UI", "bl_category": "flinders", "bl_label": "flinders"}
    return type("FLINDERS_PT_tools", (bpy.types.Panel,), place | {"draw": draw})
