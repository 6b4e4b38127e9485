#!/usr/bin/env python3
"""Times flinders and its peers on the same workloads, checks their answers, and writes docs/performance.md."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial

import awkward
import colliders
import doors
import editor
import growth
import motion
import races
import report
import structures
import workloads
from measure import BINARY, ROOT, Result

FOLDER = ROOT / "target/bench"
# The latest result of each job, so that one can be run alone.
RESULTS = ROOT / "benches/results.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="default: all")
    parser.add_argument("--blender", default=sys.executable, help="a Python that has Blender's module")
    parser.add_argument("--jolt", default=sys.executable, help="a Python that has culverin")
    parser.add_argument("--scale", type=int, default=10, help="how many times the work the job `scale` tries")
    options = parser.parse_args()

    def race(job: str) -> Iterable[Result]:
        return (row for one in races.RACES if one.job == job for row in races.run(one, FOLDER, options.blender))

    jobs: dict[str, Callable[[], Iterable[Result]]] = {one.job: partial(race, one.job) for one in races.RACES}
    jobs["jolt"] = lambda: races.jolt(FOLDER, options.jolt)
    jobs["stress"] = lambda: structures.stress(FOLDER)
    jobs["smash"] = lambda: structures.smash(FOLDER)
    jobs["skin"] = lambda: motion.skin(FOLDER, options.blender)
    jobs["write"] = lambda: motion.write(FOLDER, options.blender)
    jobs["npm"] = doors.web
    jobs["extension"] = lambda: doors.extension(FOLDER, options.blender)
    jobs["scale"] = lambda: growth.scale(FOLDER, options.scale)
    jobs["threads"] = lambda: growth.threads(FOLDER)
    jobs["million"] = lambda: growth.million(FOLDER)
    jobs["awkward"] = lambda: awkward.rows(FOLDER)
    jobs["parts"] = lambda: colliders.rows(FOLDER)
    jobs["python"] = lambda: races.python(FOLDER)
    jobs["editor"] = lambda: editor.rows(
        BINARY, *(workloads.file(FOLDER, f"{name}.ply") for name in ("kit", "blob100k"))
    )
    if unknown := set(options.jobs) - set(jobs):
        parser.error(f"there is no job {unknown.pop()}; there are {', '.join(jobs)}")
    subprocess.run(["cargo", "build", "--release", "--workspace", "--quiet"], cwd=ROOT, check=True)
    FOLDER.mkdir(exist_ok=True)
    results = dict.fromkeys(jobs, list[Result]()) | (json.loads(RESULTS.read_text()) if RESULTS.exists() else {})
    for job in options.jobs or jobs:
        results[job] = []
        for row in jobs[job]():
            print(json.dumps(row), flush=True)
            results[job].append(row)
        RESULTS.write_text(json.dumps(results, indent=1) + "\n")
        report.write(results)


if __name__ == "__main__":
    main()
