#!/usr/bin/env python3
"""Times flinders and its peers on the same workloads in one run, and prints a Markdown table.

Run it with a Python that has the peers' requirements; docs/performance.md has the steps.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import editor
import pile

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target" / "release" / "flinders"
RUNS = 3
# In seconds. A peer that is stopped counts as having taken this long.
PATIENCE = {"voronoi": 45}


@dataclass
class Case:
    job: str
    workload: str
    peers: list[str]
    count: int | None = None


@dataclass
class Timing:
    seconds: float
    megabytes: float | None
    answer: dict[str, Any]


LABELLERS = ["blender", "scipy", "manifold3d", "libigl", "pymeshlab", "vtk", "trimesh", "open3d"]
CASES = [
    *(Case("label", workload, LABELLERS) for workload in ("kit", "dust", "blob1m")),
    *(Case("separate-file", workload, ["blender", "vtk"]) for workload in ("kit", "dust")),
    *(Case("fragment", "blob100k", ["blender"], count) for count in (1_000, 10_000)),
    *(
        Case("voronoi", blob, ["manifold3d", "three-pinata"], n)
        for blob in ("blob10k", "blob100k")
        for n in (100, 1_000)
    ),
    Case("pile", "hulls", ["blender"], 2_000),
    Case("render", "blob100k", [], 1_000),
]


def time_command(*arguments: object) -> Timing:
    """The best time of a whole command, start to exit, and its peak memory."""
    timings = []
    for _ in range(RUNS):
        start = time.perf_counter()
        with subprocess.Popen(
            [str(BINARY), *map(str, arguments), "--json", "--quiet"], stdout=subprocess.PIPE
        ) as child:
            answer = json.loads(child.stdout.read() if child.stdout else b"{}")
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"flinders failed: {answer}")
        timings.append(Timing(time.perf_counter() - start, usage.ru_maxrss / 1000, answer))
    return min(timings, key=lambda timing: timing.seconds)


def time_pile(graph: Path, scratch: Path) -> Timing:
    timing = time_command("run", graph, "-o", scratch / "out.glb")
    stills = [scratch / f"{frame}.glb" for frame in (98, 99)]
    for still in stills:
        subprocess.run([BINARY, "run", graph, "-o", still, "--frame", still.stem, "--quiet"], check=True)
    return Timing(timing.seconds, timing.megabytes, pile.settled(*stills))


def time_in_memory(bench: str, *files: Path) -> Timing:
    command = ["cargo", "bench", "--quiet", "--bench", bench, "--", *map(str, files)]
    answer = json.loads(subprocess.check_output(command, cwd=ROOT))
    return Timing(answer["seconds"], None, answer)


def write_sites(model: Path, count: int, peers: Path) -> Path:
    """The sites that the peers are given."""
    sys.path.insert(0, str(peers))
    theirs, path = importlib.import_module("peers"), model.with_suffix(".csv")
    sites = theirs.voronoi_seeds(theirs.read_ply(model)[0], count)
    path.write_text("".join(f"{x!r},{y!r},{z!r}\n" for x, y, z in sites.tolist()))
    return path


def time_flinders(case: Case, model: Path, scratch: Path, peers: Path) -> Timing:
    if case.job == "label":
        return time_in_memory("label", model)
    if case.job == "voronoi":
        return time_in_memory("shatter", model, write_sites(model, case.count or 0, peers))
    if case.job == "separate-file":
        return time_command("separate", model, "-o", scratch / "out.ply")
    if case.job == "pile":
        return time_pile(pile.write_graph(scratch, case.count or 0), scratch)
    broken = time_command("fragment", model, "-o", scratch / "out.glb", "--count", case.count, "--frames", "0..99")
    if case.job == "fragment":
        return broken
    return time_command("render", scratch / "out.glb", "-o", scratch / "ours" / "####.png", "--size", "640x360")


def time_cycles(ours: Timing, options: argparse.Namespace, data: Path) -> list[dict[str, Any]]:
    script = ROOT / "benches" / "time_cycles.py"
    command = [options.bpy_python, script, data / "out.glb", json.dumps(ours.answer), data / "theirs"]
    return [json.loads(line) for line in subprocess.check_output(command).splitlines() if line.startswith(b"{")]


def time_peers(case: Case, options: argparse.Namespace, data: Path) -> list[dict[str, Any]]:
    command = [sys.executable, "-B", options.peers / "peers.py", data, case.job, "--workloads", case.workload]
    command += [
        "--bpy-python",
        options.bpy_python,
        "--peers",
        *case.peers,
        "--timeout",
        str(PATIENCE.get(case.job, 300)),
    ]
    command += ["--counts", str(case.count)] if case.count else []
    lines = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    for line in lines:
        if line.get("error", "").startswith("timeout") and case.job in PATIENCE:
            line["seconds"] = PATIENCE[case.job]
    print(
        *({key: line.get(key) for key in ("peer", "seconds", "error", "result")} for line in lines),
        sep="\n",
        file=sys.stderr,
    )
    if failed := [line for line in lines if line["seconds"] is None]:
        sys.exit(f"a peer did not run: {failed}")
    return lines


def row(case: Case, ours: Timing, peers: list[dict[str, Any]]) -> str:
    sound = [peer for peer in peers if peer.get("result") and peer["peer"] != "three-pinata"]
    if "pieces" in ours.answer and any(peer["result"]["pieces"] != ours.answer["pieces"] for peer in sound):
        sys.exit(f"the answers differ: {ours.answer} and {peers}")
    best = min(peers, key=lambda peer: peer["seconds"])
    workload = f"`{case.workload}`" + (f", {case.count:,}" if case.count else "")
    memory = f"{ours.megabytes:.0f} MB" if ours.megabytes else ""
    rival = f"{best['peer']} {best['version']}: {best['seconds']:.3g} s"
    ratio = best["seconds"] / ours.seconds
    if case.job in ("pile", "voronoi"):
        print(f"ours: {ours.answer}", file=sys.stderr)
    return f"| {case.job} | {workload} | {ours.seconds:.3g} s | {memory} | {rival} | {ratio:.1f}× |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="default: all")
    parser.add_argument("--peers", type=Path, default=ROOT.parent / "shared" / "peers", help="the folder of peers.py")
    parser.add_argument("--bpy-python", required=True, help="a Python that has Blender's module")
    options = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        subprocess.run([sys.executable, "-B", options.peers / "workloads.py", data], check=True, stdout=sys.stderr)
        print("| job | workload | flinders | peak memory | fastest peer | speed-up |\n|---|---|---|---|---|---|")
        for case in CASES:
            if not options.jobs or case.job in options.jobs:
                ours = time_flinders(case, data / f"{case.workload}.ply", data, options.peers)
                peers = time_cycles(ours, options, data) if case.job == "render" else time_peers(case, options, data)
                print(row(case, ours, peers), flush=True)
        if not options.jobs or "editor" in options.jobs:
            print(editor.table(BINARY, data))


if __name__ == "__main__":
    main()
