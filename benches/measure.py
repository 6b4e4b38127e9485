"""Times one job: by the command, in memory, or by a rival."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target/release/flinders"
PEER_NAMES = {"bpy": "Blender", "culverin": "Jolt, in culverin"}
# A job's own JSON, with `seconds`.
Result = dict[str, Any]


def once(*words: object, threads: int = 0) -> Result:
    """Runs a process that prints JSON. Adds its peak memory, and its time unless it gives one."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would count this one's memory as its own.
        line, start = ["time", "-f", "%M", "-o", peak.name, *map(str, words)], time.perf_counter()
        said = subprocess.check_output(line, env=os.environ | {"RAYON_NUM_THREADS": str(threads)})
        return {"seconds": time.perf_counter() - start, "bytes": 1024 * int(peak.read())} | dict(json.loads(said))


def command(out: Path, *words: object, threads: int = 0, runs: int = 3) -> Result:
    """The best time of a whole command, from start to exit."""
    results = []
    for _ in range(runs):
        out.unlink(missing_ok=True)
        results.append(once(BINARY, *words, "-o", out, "--json", "--quiet", threads=threads))
    return min(results, key=lambda result: result["seconds"])


def in_memory(*words: object, threads: int = 0) -> Result:
    return once(BINARY.with_name("flinders-benches"), *words, threads=threads)


def rival(python: str, peer: str, job: str, model: Path, count: int, patience: int) -> Result:
    """One that is stopped before it has finished once counts as having taken `patience` seconds."""
    if peer == "ufbx":
        return in_memory("ufbx", model) | {"peer": "ufbx 0.11"}
    with tempfile.TemporaryDirectory(dir=model.parent) as folder:
        answer = Path(folder, "answer.json")
        line = [python, "-B", "-m", "rivals", *map(str, (peer, job, model, count, patience, answer))]
        with subprocess.Popen(line, cwd=ROOT / "benches", stdout=subprocess.DEVNULL, start_new_session=True) as child:
            try:
                if child.wait(patience + 2):
                    sys.exit(f"{peer} failed at {job}")
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
        found = json.loads(answer.read_text())
    name = f"{PEER_NAMES.get(peer, peer)} {found.pop('version')}"
    return {"peer": name, "seconds": patience, "stopped": "seconds" not in found} | dict(found)
