"""Keys many objects at once, from an array of poses."""

from typing import Any

import numpy as np

from .blender import TO_OURS, Array, bpy
from .source import Source

CONSTANT, LINEAR = 0, 1
PATHS = [("location", 3), ("rotation_quaternion", 4), ("scale", 3)]
CHANNELS = [(path, index) for path, width in PATHS for index in range(width)]
FIRST_SCALE = 7


def channels_of(poses: Array, source: Source) -> Array:
    """For each object, each of CHANNELS in each frame. `poses` has a position, a quaternion and a scale for each
    frame and object."""
    turns = np.concatenate([poses[..., 6:7], poses[..., 3:6] @ TO_OURS], axis=-1)
    # The product with the source's own rotation, as a matrix.
    w, x, y, z = source.rotation
    turns = turns @ np.array([[w, x, y, z], [-x, w, -z, y], [-y, z, w, -x], [-z, -y, x, w]])
    # A quaternion and its negative are one rotation. Each gets the sign that is nearer to the one before.
    flips = np.where((turns[1:] * turns[:-1]).sum(axis=-1, keepdims=True) < 0, -1, 1)
    turns[1:] *= np.cumprod(flips, axis=0)
    joined = np.concatenate([poses[..., :3] @ TO_OURS, turns, poses[..., 7:] * source.scale], axis=-1)
    return np.ascontiguousarray(joined.transpose(1, 2, 0), np.float32)


def keyed_frames(channels: Array) -> Array:
    """Where each channel needs a key: on both sides of each change. A hidden object need not move."""
    changes = channels[..., 1:] != channels[..., :-1]
    shows = channels[:, FIRST_SCALE : FIRST_SCALE + 1] > 0
    changes[:, :FIRST_SCALE] &= shows[..., 1:] & shows[..., :-1]
    needed = np.zeros(channels.shape, bool)
    needed[..., 1:] |= changes
    needed[..., :-1] |= changes
    return needed


def curves_for(thing: Any, shared: Any) -> Any:
    """From Blender 4.4, one action has a slot for each object."""
    animation = thing.animation_data_create()
    if shared is None:
        animation.action = bpy.data.actions.new(thing.name)
        return animation.action.fcurves
    slot = shared.slots.new("OBJECT", thing.name)
    animation.action, animation.action_slot = shared, slot
    return shared.layers[0].strips[0].channelbags.new(slot).fcurves


def animate(objects: list[Any], poses: Array, source: Source, first_frame: int, name: str) -> None:
    """An object with a scale of 0 is hidden. It comes and goes at once, so that motion blur does not smear it."""
    channels = channels_of(poses, source)
    needed = keyed_frames(channels)
    frames = np.arange(len(poses), dtype=np.float32) + first_frame
    shared = None
    if bpy.app.version >= (4, 4):
        shared = bpy.data.actions.new(name)
        shared.layers.new("Layer").strips.new(type="KEYFRAME")
    for thing, own, wanted in zip(objects, channels, needed, strict=True):
        shows = own[FIRST_SCALE] > 0
        at_start = own[:, shows.argmax()]
        thing.rotation_mode = "QUATERNION"
        thing.location, thing.rotation_quaternion, thing.scale = at_start[:3], at_start[3:7], at_start[7:]
        modes = np.where(shows & np.append(shows[1:], True), LINEAR, CONSTANT).astype(np.int32)
        moving = np.flatnonzero(wanted.any(axis=1))
        if len(moving) == 0:
            continue
        curves = curves_for(thing, shared)
        for channel in moving:
            path, index = CHANNELS[channel]
            keys = np.empty((np.count_nonzero(wanted[channel]), 2), np.float32)
            keys[:, 0], keys[:, 1] = frames[wanted[channel]], own[channel, wanted[channel]]
            points = curves.new(path, index=index).keyframe_points
            points.add(len(keys))
            points.foreach_set("co", keys.ravel())
            points.foreach_set("interpolation", modes[wanted[channel]])
