"""The pile in Jolt, through the Python package culverin."""

import os
from importlib import import_module

import numpy as np
import workloads

from . import Answer, Trial

FRAMES, FPS = 100, 24
# Jolt takes the geometric mean of the two sides' friction.
FRICTION = 0.25


def pile(trial: Trial, rate: int) -> Answer:
    """It only steps the bodies, with Jolt's defaults and on every core."""
    jolt = import_module("culverin")
    # The thread that steps takes part too.
    workers = max(1, len(os.sched_getaffinity(0)) - 1)
    world = jolt.PhysicsWorld(settings={"gravity": (0, 0, -9.81), "num_threads": workers})
    floor = {"pos": (0, 0, -0.5), "size": (50, 50, 0.5), "shape": jolt.SHAPE_BOX, "motion": jolt.MOTION_STATIC}
    world.create_body(**floor, friction=FRICTION)
    bodies = [
        world.create_convex_hull(
            tuple(place), (0, 0, 0, 1), points.astype(np.float32).tobytes(), mass=1, friction=FRICTION
        )
        for place, points in workloads.rocks(trial.count)
    ]
    steps, steps_of_a_frame = rate * (FRAMES - 1) // FPS, round(rate / FPS)
    places = []
    with trial.clock():
        for steps_left in reversed(range(steps)):
            world.step(1 / rate)
            if steps_left in (steps_of_a_frame, 0):
                places.append(np.array([world.get_position(body) for body in bodies]))
    return workloads.settled(places[0], places[1], steps_of_a_frame / rate, up=2)


def pile_at_60(trial: Trial) -> Answer:
    return pile(trial, 60)


def pile_at_120(trial: Trial) -> Answer:
    return pile(trial, 120)
