"""A character that crumbles beside a rigid model, and FBX and Alembic beside a GLB. Both also race Blender."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path

import measure
import numpy as np
import workloads
from measure import Result
from workloads import Model

COUNT = 1_000
WORKLOAD = f"`blob100k`, {COUNT:,}"


def skinned(model: Model) -> bytes:
    """A GLB in which a chain of eight joints up the y axis sways the model, in a loop of one second."""
    points, faces = model
    count, low, high = 8, points[:, 1].min(), points[:, 1].max()
    step = (high - low) / (count - 1)
    along = ((points[:, 1] - low) / step).clip(0, count - 1.001)
    lower, none = np.floor(along), np.zeros(len(points))
    inverse_binds = np.tile(np.eye(4).ravel(), (count, 1))
    inverse_binds[:, 13] = -low - step * np.arange(count)
    times = np.linspace(0, 1, 25)
    half_angles = 0.06 * np.sin(2 * np.pi * times)
    arrays = [
        (points.astype("<f4"), "VEC3"),
        (faces.astype("<u4").reshape(-1, 1), "SCALAR"),
        (np.column_stack([lower, lower + 1, none, none]).astype("u1"), "VEC4"),
        (np.column_stack([1 - along + lower, along - lower, none, none]).astype("<f4"), "VEC4"),
        (inverse_binds.astype("<f4"), "MAT4"),
        (times.astype("<f4").reshape(-1, 1), "SCALAR"),
        (np.column_stack([0 * times, 0 * times, np.sin(half_angles), np.cos(half_angles)]).astype("<f4"), "VEC4"),
    ]
    data, views, accessors = b"", list[object](), list[object]()
    for array, kind in arrays:
        component = {"float32": 5126, "uint32": 5125, "uint8": 5121}[array.dtype.name]
        box = {"min": array.min(0).tolist(), "max": array.max(0).tolist()}
        accessors.append(
            {"bufferView": len(views), "componentType": component, "type": kind, "count": len(array)} | box
        )
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        data += array.tobytes()
    joints = [
        {"translation": [0, step if at else low, 0]} | ({"children": [at + 1]} if at < count - 1 else {})
        for at in range(count)
    ]
    channels = [{"sampler": 0, "target": {"node": at, "path": "rotation"}} for at in range(count)]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, count]}],
        "nodes": [*joints, {"mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}, "indices": 1}]}],
        "skins": [{"joints": list(range(count)), "inverseBindMatrices": 4}],
        "animations": [{"name": "Sway", "samplers": [{"input": 5, "output": 6}], "channels": channels}],
        "buffers": [{"byteLength": len(data)}],
        "bufferViews": views,
        "accessors": accessors,
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN") + data


def bake(model: Path, out: Path, *flags: object) -> Result:
    result = measure.command(out, "fragment", model, "--count", COUNT, "--frames", "0..99", "--timings", *flags)
    writing = result["timings"][-1]["seconds"]
    return {"seconds": result["seconds"], "bytes": result["bytes"], "file": out.stat().st_size, "writing": writing}


def skin(folder: Path, blender: str) -> Iterator[Result]:
    model, out = folder / "sway.glb", folder / "out.glb"
    model.write_bytes(skinned(workloads.blob(10**5)))
    rigid, ours = bake(model, out), bake(model, out, "--clip", "Sway")
    row = {"workload": WORKLOAD, "ours": ours}
    yield row | {"job": "skin", "theirs": measure.rival(blender, "bpy", "skin", model, COUNT, 90), "target": 10}
    peer = f"our rigid model, in a file {rigid['file'] / ours['file']:.2f} times the size"
    yield row | {"job": "skin, against rigid", "theirs": rigid | {"peer": peer}, "target": 0.33}


def write(folder: Path, blender: str) -> Iterator[Result]:
    model = workloads.file(folder, "blob100k.ply")
    glb = bake(model, folder / "out.glb")
    for extension in ("fbx", "abc"):
        ours = bake(model, folder / f"out.{extension}")
        theirs = measure.rival(blender, "bpy", extension, folder / "out.glb", COUNT, 90)
        row = {"workload": WORKLOAD, "ours": ours}
        yield row | {"job": extension, "ours": ours | {"seconds": ours["writing"]}, "theirs": theirs, "target": 20}
        yield row | {"job": f"{extension}, against GLB", "theirs": glb | {"peer": "our GLB"}, "target": 0.5}
