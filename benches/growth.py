"""How time and memory grow with the work and with the threads. No peer takes part."""

from collections.abc import Callable, Iterator
from pathlib import Path

import measure
import structures
import workloads
from measure import Result
from races import ours


def graph(model: str, each: str, rules: list[str]) -> str:
    """One that simulates `model`, with further rules that are each written on one line."""
    tables = [f'id = "model"; kind = "import"; path = "{model}"', 'id = "sim"; kind = "simulation"']
    source = f'id = "source"; kind = "object_to_particle"; mesh = {{ from = "model" }}; each = "{each}"'
    lines = ["format = 1", *(f"[[node]]; {node}" for node in tables)]
    lines += [f"[[node.rule]]; {rule}" for rule in [source, *rules]]
    return "\n".join(lines).replace("; ", "\n")


BREAK = 'id = "break"; kind = "fragment"; particle = { group = "objects" }; group = "dust"; threshold = 0'
FORCES = [f'id = "{kind}"; kind = "{kind}"; particle = {{ group = "dust" }}' for kind in ("gravity", "wind")]
WIND = graph("1x-blob1m.ply", "whole", [f'{BREAK}; type = "faces"; thickness = 0', *FORCES])
SOURCES = graph("many.obj", "piece", [f"{BREAK}; count = 5; speed = 1", *FORCES])


def many(folder: Path, count: int, statement: str) -> Path:
    """An OBJ of rings, each after a line such as `usemtl` with a name of its own."""
    (points, faces), lines = workloads.ring(10, 5), ["mtllib many.mtl"]
    for at, cell in enumerate(workloads.cells(count)):
        lines += [f"{statement} n{at}", *(f"v {x} {y} {z}" for x, y, z in points + cell)]
        lines += [f"f {a} {b} {c}" for a, b, c in faces - len(points)]
    (folder / "many.mtl").write_text("".join(f"newmtl n{at}\nKd {at / count} 0 0\n" for at in range(count)))
    (folder / "many.obj").write_text("\n".join(lines))
    return folder / "many.obj"


def scale(folder: Path, times: int) -> Iterator[Result]:
    def model(job: str, name: str, count: int = 0) -> Callable[[int], Result]:
        return lambda by: ours(job, workloads.file(folder, name, by), count)

    def sources(by: int) -> Result:
        many(folder, 200 * by, "o").with_suffix(".toml").write_text(SOURCES)
        return measure.command(folder / "out.glb", "run", folder / "many.toml")

    blob = workloads.file(folder, "blob100k.ply")
    jobs: dict[str, Callable[[int], Result]] = {
        **{f"{job}, `{name}`": model(job, f"{name}.ply") for job in ("separate", "split") for name in ("kit", "dust")},
        "separate, `blob1m`": model("separate", "blob1m.ply"),
        "separate, `blob1m` as OBJ": model("separate", "blob1m.obj"),
        "fragment: triangles": model("fragment", "blob100k.ply", 1_000),
        "fragment: fragments": lambda by: ours("fragment", blob, 1_000 * by),
        "fragment: frames": lambda by: ours("fragment", blob, 1_000, frames=100 * by),
        "fragment: 200 sources": sources,
        "voronoi: triangles": model("voronoi", "blob100k.ply", 1_000),
        "voronoi: cells": lambda by: ours("voronoi", blob, 1_000 * by),
        "fuse: triangles": model("fuse", "knot.ply", 200),
        "fuse: shells": model("fuse", "heap.ply", 200),
        "hollow: triangles": model("hollow", "knot.ply", 300),
        "hollow: shells": model("hollow", "heap.ply", 300),
        "smash: 300 pieces": lambda by: structures.shot(folder, 300 * by, runs=1),
        "pile: 200 rocks": lambda by: ours("pile", blob, 200 * by),
        "split: 1,000 materials": lambda by: ours("split", many(folder, 1_000 * by, "usemtl"), 0),
        "split: 1,000 selections": lambda by: ours("split", many(folder, 1_000 * by, "g"), 0),
    }
    for name, job in jobs.items():
        sizes = [{key: result[key] for key in ("seconds", "bytes")} for result in map(job, (1, times))]
        yield {"job": name, "times": times, "sizes": sizes}


def threads(folder: Path) -> Iterator[Result]:
    for job in ("cut", "voronoi", "render"):
        one, two = (ours(job, workloads.file(folder, "blob100k.ply"), 1_000, count, frames=10) for count in (1, 2))
        yield {"job": job, "seconds": [one["seconds"], two["seconds"]], "floor": two.get("floor")}


def million(folder: Path) -> Iterator[Result]:
    wind = workloads.file(folder, "blob1m.ply").with_name("wind.toml")
    wind.write_text(WIND)
    played, bake = measure.in_memory("simulate", wind), (folder / "out.glb", "run", wind, "--layout", "vat", "--frames")
    peaks = [measure.command(*bake, f"1..{last}", runs=1)["bytes"] for last in (5, 50)]
    yield {"seconds": played["seconds"], "floor": played["floor"], "bytes": peaks}
