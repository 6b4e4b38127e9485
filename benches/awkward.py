"""Jobs whose shape, not their size, makes them costly, each beside an easy job of the same kind."""

from collections.abc import Iterator
from itertools import product
from math import cos, sin, tau
from pathlib import Path

import measure
from measure import ROOT, Result

VASE, WALL = ROOT / "samples/vase.glb", ROOT / "samples/wall.glb"


def cone(folder: Path, sides: int) -> Path:
    lines = [f"v {cos(tau * at / sides)} 0 {-sin(tau * at / sides)}" for at in range(sides)] + ["v 0 2 0", "v 0 0 0"]
    for at in range(1, sides + 1):
        following = at % sides + 1
        lines += [f"f {at} {following} {sides + 1}", f"f {following} {at} {sides + 2}"]
    path = folder / f"cone{sides}.obj"
    path.write_text("\n".join(lines) + "\n")
    return path


def cubes_in_one_place(folder: Path, count: int) -> Path:
    quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
    lines = [f"v {x} {y} {z}" for z, y, x in product((0, 1), repeat=3)]
    lines += ["f " + " ".join(str(corner - 8) for corner in quad) for quad in quads]
    path = folder / "cubes.obj"
    path.write_text("\n".join(lines * count) + "\n")
    return path


def terrain(folder: Path) -> Path:
    side = 61
    grid = list(product(range(side), repeat=2))
    heights = [0.25 * sin(0.3 * x) * cos(0.23 * z) + 0.1 * sin(0.9 * x + 0.7 * z) for x, z in grid]
    lines = [f"v {x / 15} {y} {z / 15}" for (x, z), y in zip(grid, heights, strict=True)]
    firsts = [side * x + z + 1 for x, z in grid if max(x, z) < side - 1]
    lines += [f"f {at} {at + 1} {at + side + 1} {at + side}" for at in firsts]
    path = folder / "terrain.obj"
    path.write_text("\n".join(lines) + "\n")
    return path


def nested_usd(folder: Path, depth: int) -> Path:
    mesh = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n"
    mesh += "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\n"
    path = folder / f"nested{depth}.usda"
    path.write_text("#usda 1.0\n" + 'def Xform "a" {\n' * depth + 'def Mesh "m" {\n' + mesh + "}\n" * (depth + 1))
    return path


def rows(folder: Path) -> Iterator[Result]:
    def run(*words: object, out: str = "out.glb") -> Result:
        result = measure.command(folder / out, *words, runs=1)
        return {key: result[key] for key in ("seconds", "bytes")}

    def row(job: str, own: Result, beside: str, easy: Result) -> Result:
        return {"job": job, "beside": beside, "sides": [own, easy]}

    for name, model in (("a terrain", terrain(folder)), ("the vase", VASE)):
        solid, hollow = (
            run("fragment", model, "--count", 25, "--collide", "--remaining", it) for it in ("solid", "hollow")
        )
        yield row(f"25 fragments of {name} collide with a solid core", solid, "a hollow remainder", hollow)
    for ending in ("3mf", "glb"):
        run("shatter", WALL, "--count", 2_000, "--split", out=f"pieces.{ending}")
    shared, apart = (run("separate", folder / f"pieces.{ending}") for ending in ("3mf", "glb"))
    yield row("reading 2,000 objects of a 3MF that share their UVs", shared, "a GLB", apart)
    usdc, glb = (run("fragment", VASE, "--count", 10_000, out=f"out.{ending}") for ending in ("usdc", "glb"))
    yield row("10,000 fragments as binary USD", usdc, "a GLB", glb)
    parts, hull = (run("fragment", VASE, "--count", 200, "--colliders", shape) for shape in ("parts", "hull"))
    yield row("convex parts for 200 fragments", parts, "hulls", hull)
    shatter = ["shatter", cubes_in_one_place(folder, 100), "--count", 20]
    yield row("`shatter --split` of 100 cubes in one place", run(*shatter, "--split"), "no `--split`", run(*shatter))
    for command in (["shatter", "--split"], ["fragment"]):
        fine, coarse = (run(*command, cone(folder, sides), "--count", 20) for sides in (10_000, 1_000))
        yield row(f"`{' '.join(command)}` of a cone with 10,000 sides", fine, "1,000 sides", coarse)
    deep, shallow = (run("separate", nested_usd(folder, depth)) for depth in (990, 99))
    yield row("a triangle under 990 USD transforms", deep, "99", shallow)
