"""Each job beside its peers, on the same input, with the answers compared."""

import json
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import measure
import pile
import workloads
from measure import Result


@dataclass
class Race:
    job: str
    model: str
    peers: list[str]
    target: float
    count: int = 0
    # Seconds until a peer is stopped.
    patience: int = 300


LABELLERS = ["bpy", "scipy", "manifold3d", "libigl", "pymeshlab", "vtk", "trimesh", "open3d"]
CUTTERS = ["manifold3d", "three-pinata"]
RACES = [
    *(Race("label", f"{name}.ply", LABELLERS, 4, patience=30) for name in ("kit", "dust", "blob1m")),
    Race("separate", "kit.ply", ["bpy", "vtk"], 5),
    Race("separate", "dust.ply", ["bpy", "vtk"], 8),
    *(Race("split", f"{name}.ply", ["bpy", "trimesh"], 50, patience=60) for name in ("kit", "dust")),
    *(Race("read", f"{name}.obj", ["bpy", "ufbx", "assimp"], 2) for name in ("kit", "blob1m")),
    Race("fragment", "blob100k.ply", ["bpy"], 40, 1_000, 90),
    Race("fragment", "blob100k.ply", ["bpy"], 30, 10_000, 90),
    *(Race("voronoi", "blob10k.ply", CUTTERS, 15, count, 10) for count in (100, 1_000)),
    Race("voronoi", "blob100k.ply", CUTTERS, 15, 100, 10),
    Race("voronoi", "blob100k.ply", CUTTERS, 20, 1_000, 45),
    *(Race("fuse", f"{name}.ply", ["manifold3d"], 3, 200, 60) for name in ("heap", "knot")),
    Race("concrete", "blob100k.ply", ["manifold3d"], 1, 300, 60),
    Race("pile", "rocks", ["bpy"], 15, 2_000),
    Race("render", "blob100k.ply", ["bpy"], 10, 1_000, 1200),
]


def ours(job: str, model: Path, count: int, threads: int = 0, frames: int = 100) -> Result:
    out = model.with_name("out.glb")
    if job in ("label", "number", "read", "cut"):
        return measure.in_memory(job, model, count, threads=threads)
    if job in ("voronoi", "fuse"):
        sites = workloads.sites(workloads.load(model)[0], count).tolist()
        out.with_suffix(".csv").write_text("".join(f"{x!r},{y!r},{z!r}\n" for x, y, z in sites))
        return measure.in_memory(job, model, out.with_suffix(".csv"), threads=threads)
    if job == "separate":
        return measure.command(out.with_suffix(".ply"), "separate", model)
    if job == "split":
        return measure.command(out, "separate", model, "--split")
    if job == "concrete":
        return measure.command(out, "shatter", model, "--substance", "concrete", "--count", count)
    if job == "hollow":
        return measure.command(out, "shatter", model, "--hollow", "2%", "--count", count)
    if job == "pile":
        return pile.run(model.parent, count)
    broken = measure.command(out, "fragment", model, "--count", count, "--frames", f"0..{frames - 1}")
    if job == "fragment":
        return broken
    shot = measure.command(out.parent / "ours/####.png", "render", out, "--size", "640x360", threads=threads, runs=1)
    out.with_suffix(".json").write_text(json.dumps(shot))
    return shot


def row(job: str, race: Race, own: Result, rivals: list[Result], target: float) -> Result:
    for rival in rivals:
        for key in {"pieces", "faces", "volume"} & set(own) & set(rival):
            if not math.isclose(own[key], rival[key], rel_tol=1e-5 if job == "fuse" else 1e-7):
                sys.exit(f"{job}: `{key}` is {own[key]}, but {rival[key]} by {rival['peer']}")
    kept = {key: own[key] for key in ("seconds", "bytes", "floor", "below_floor", "moving") if key in own}
    workload = f"`{Path(race.model).stem}`" + (f", {race.count:,}" if race.count else "")
    best = min(rivals, key=lambda rival: rival["seconds"])
    return {"job": job, "workload": workload, "ours": kept, "theirs": best, "target": target}


def run(race: Race, folder: Path, blender: str) -> Iterator[Result]:
    model = folder / race.model if race.job == "pile" else workloads.file(folder, race.model)
    own = ours(race.job, model, race.count)

    def theirs(peers: list[str]) -> list[Result]:
        given, pythons = folder / "out.glb" if race.job == "render" else model, {"bpy": blender}
        job = (race.job, given, race.count, race.patience)
        return [measure.rival(pythons.get(peer, sys.executable), peer, *job) for peer in peers]

    rivals = theirs(race.peers)
    yield row(race.job, race, own, rivals, race.target)
    if race.job == "label":
        yield row("label, numbered", race, ours("number", model, 0), rivals, 1.5)
    if race.job == "pile":
        yield row("pile, `rate` 60", race, pile.run(folder, race.count, "--set", "sim.rate=60"), rivals, race.target)
    if race.job == "concrete":
        plain = measure.command(folder / "out.glb", "shatter", model, "--count", race.count)
        yield row("concrete, against plain", race, own, [{"peer": "our plain cells", "seconds": plain["seconds"]}], 0.1)
    if race.job == "separate":
        yield row("separate, bound", race, own, theirs(["scipy"]), 1)


def jolt(folder: Path, interpreter: str) -> Iterator[Result]:
    race = Race("pile", "rocks", ["culverin"], 1.2, 2_000, 60)
    for rate in (60, 120):
        own = pile.run(folder, race.count, "--set", f"sim.rate={rate}")
        rival = measure.rival(
            interpreter, "culverin", f"pile_at_{rate}", folder / race.model, race.count, race.patience
        )
        yield row(f"pile, both at {rate}", race, own, [rival], race.target)


def python(folder: Path) -> Iterator[Result]:
    kit = workloads.file(folder, "kit.ply")
    rust, package = measure.in_memory("arrays", kit), measure.rival(sys.executable, "flinders", "arrays", kit, 0, 60)
    if rust["pieces"] != package["pieces"]:
        sys.exit(f"the answers differ: {rust} and {package}")
    yield {"seconds": [rust["seconds"], package["seconds"]]}
