"""flinders in Blender: a sidebar panel, and an operator for each tool."""

from .blender import bpy
from .operators import operator_of
from .panel import panel_of
from .tools import TOOLS

classes: list[type] = []


def register() -> None:
    classes[:] = [*map(operator_of, TOOLS), panel_of(TOOLS)]
    for own in classes:
        bpy.utils.register_class(own)


def unregister() -> None:
    while classes:
        bpy.utils.unregister_class(classes.pop())
