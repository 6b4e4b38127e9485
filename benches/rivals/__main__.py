"""Runs one rival up to three times, and writes its best time: PEER JOB MODEL COUNT PATIENCE ANSWER."""

import json
import os
import sys
import time
from importlib.metadata import version
from pathlib import Path

from . import Trial, blender, libraries

peer, job, model, count, patience, answer = sys.argv[1:]
rival = getattr(blender, job) if peer == "bpy" else getattr(libraries, f"{job}_by_{peer.replace('-', '_')}")
trial, began = Trial(Path(model), int(count), Path(answer).parent), time.monotonic()
known = {"version": libraries.VERSIONS[peer]() if peer in libraries.VERSIONS else version(peer)}
Path(answer).write_text(json.dumps(known))
while len(trial.seconds) < 3 and time.monotonic() - began < float(patience) / 4:
    found = rival(trial)
    Path(answer).write_text(json.dumps(known | found | {"seconds": min(trial.seconds)}))
# Freeing a large scene can take longer than the job did.
os._exit(0)
