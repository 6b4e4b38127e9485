"""Blender's materials for those of a result: the object's own, and new ones such as the inside of a substance."""

import hashlib
import json
from typing import Any

from flinders import _native

from .blender import bpy
from .source import Source

# The custom property by which a material that was made earlier is found again.
DIGEST = "flinders_digest"


def texture(tree: Any, name: str, data: bytes, is_color: bool) -> Any:
    image = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    if not is_color:
        image.colorspace_settings.name = "Non-Color"
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image, node.location = image, (-700, -300 * (len(tree.nodes) - 3))
    return node


def multiplied(tree: Any, socket: Any, factor: list[float]) -> Any:
    node = tree.nodes.new("ShaderNodeVectorMath")
    node.operation, node.inputs[1].default_value = "MULTIPLY", factor
    node.location = (-400, socket.node.location.y)
    tree.links.new(socket, node.inputs[0])
    return node.outputs[0]


def made(about: dict[str, Any], maps: dict[str, bytes]) -> Any:
    material = bpy.data.materials.new(about["name"])
    if material.node_tree is None:
        material.use_nodes = True
    tree = material.node_tree
    inputs = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    material.diffuse_color = (*about["color"], about["opacity"])
    inputs["Base Color"].default_value = (*about["color"], 1)
    sockets = {"Alpha": "opacity", "Metallic": "metal", "Roughness": "roughness", "IOR": "ior"}
    for socket, key in (sockets | {"Transmission Weight": "transmission"}).items():
        inputs[socket].default_value = about[key]

    if "color" in maps:
        node = texture(tree, f"{about['name']}_color", maps["color"], True)
        tree.links.new(multiplied(tree, node.outputs["Color"], about["color"]), inputs["Base Color"])
        if about["is_blended"]:
            tree.links.new(multiplied(tree, node.outputs["Alpha"], [about["opacity"]] * 3), inputs["Alpha"])
    if "roughness" in maps:
        node = texture(tree, f"{about['name']}_roughness", maps["roughness"], False)
        tree.links.new(multiplied(tree, node.outputs["Color"], [about["roughness"]] * 3), inputs["Roughness"])
    if "normal" in maps:
        node = texture(tree, f"{about['name']}_normal", maps["normal"], False)
        normal = tree.nodes.new("ShaderNodeNormalMap")
        normal.location = (-400, node.location.y)
        tree.links.new(node.outputs["Color"], normal.inputs["Color"])
        tree.links.new(normal.outputs[0], inputs["Normal"])
    if about["is_blended"]:
        material.surface_render_method = "BLENDED"
    return material


def material_for(source: Source, shape: _native.Shape, label: int) -> Any:
    if label < 0:
        return None
    text, maps = shape.material(label)
    about = json.loads(text)
    if about["name"] in source.materials:
        return source.materials[about["name"]]
    digest = hashlib.sha256(text.encode() + b"".join(maps.values())).hexdigest()
    material = next((own for own in bpy.data.materials if own.get(DIGEST) == digest), None) or made(about, maps)
    material[DIGEST] = digest
    return material
