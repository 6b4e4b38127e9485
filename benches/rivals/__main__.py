"""Runs one rival up to three times, and writes its best time: PEER JOB MODEL COUNT PATIENCE ANSWER."""

import json
import os
import resource
import sys
import time
from importlib.metadata import version
from pathlib import Path

from . import Trial, blender, jolt, libraries

peer, job, model, count, patience, answer = sys.argv[1:]
module = {"bpy": blender, "culverin": jolt}.get(peer)
rival = getattr(module, job) if module else getattr(libraries, f"{job}_by_{peer.replace('-', '_')}")
trial, began = Trial(Path(model), int(count), Path(answer).parent), time.monotonic()
known = {"version": libraries.VERSIONS[peer]() if peer in libraries.VERSIONS else version(peer)}
Path(answer).write_text(json.dumps(known))
# trimesh's split would take all of the machine's memory. One that runs out counts as stopped.
resource.setrlimit(resource.RLIMIT_DATA, (16 << 30, 16 << 30))
try:
    while len(trial.seconds) < 3 and time.monotonic() - began < float(patience) / 4:
        found = rival(trial)
        Path(answer).write_text(json.dumps(known | found | {"seconds": min(trial.seconds)}))
except MemoryError:
    Path(answer).write_text(json.dumps(known | {"seconds": int(patience), "stopped": True}))
# Freeing a large scene can take longer than the job did.
os._exit(0)
