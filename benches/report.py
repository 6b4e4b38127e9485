"""Writes the results into docs/performance.md, each kind between its marks, and draws their chart."""

import re
from collections.abc import Callable
from importlib import import_module

from measure import ROOT, Result

PAGE = ROOT / "docs/performance.md"


def seconds(value: float) -> str:
    return f"{1000 * value:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def speed_up(race: Result) -> float:
    return float(race["theirs"]["seconds"] / race["ours"]["seconds"])


def race_cells(race: Result) -> list[str]:
    ours, theirs, ratio = race["ours"], race["theirs"], speed_up(race)
    over = "over " if theirs.get("stopped") else ""
    cost = f"; {megabytes(ours['bytes'])}" if "bytes" in ours else ""
    if "floor" in ours:
        cost = f"; {ours['seconds'] / ours['floor']:,.0f}× a copy"
    times = [f"{seconds(ours['seconds'])}{cost}", f"{theirs['peer']}: {over}{seconds(theirs['seconds'])}"]
    if "moving" in ours:
        rests = (f"; {side['below_floor']} sunk, {side['moving']} moving" for side in (ours, theirs))
        times = [time + rest for time, rest in zip(times, rests, strict=True)]
    target = f"{race['target']:g}×" + ("" if ratio >= race["target"] else ", **missed**")
    return [race["job"], race["workload"], *times, f"{over}{ratio:.{1 if ratio >= 1 else 2}f}×", target]


def scale_cells(row: Result) -> list[str]:
    small, large = row["sizes"]
    ratios = [f"{large[key] / small[key]:.1f}×" for key in ("seconds", "bytes")]
    return [row["job"], f"{row['times']}×", *ratios, f"{seconds(large['seconds'])}; {megabytes(large['bytes'])}"]


def thread_cells(row: Result) -> list[str]:
    one, two = row["seconds"]
    return [
        row["job"],
        seconds(one),
        seconds(two),
        f"{one / two:.2f}×",
        f"{two / row['floor']:,.0f}" if row["floor"] else "",
    ]


def million_cells(row: Result) -> list[str]:
    return [f"{1 / row['seconds']:.1f}", f"{row['seconds'] / row['floor']:.0f}", *map(megabytes, row["bytes"])]


def parts_cells(row: Result) -> list[str]:
    sides = (row["ours"], row["theirs"])
    cells = [f"{side['filled']:.1%} by {side['hulls']} hulls; {seconds(side['seconds'])}" for side in sides]
    return [row["shape"], *cells]


def awkward_cells(row: Result) -> list[str]:
    own, easy = (f"{seconds(side['seconds'])}; {megabytes(side['bytes'])}" for side in row["sides"])
    return [row["job"], own, f"{row['beside']}: {easy}"]


def python_cells(row: Result) -> list[str]:
    rust, python = row["seconds"]
    return [seconds(rust), seconds(python), f"{python / rust:.2f}×"]


TABLES: dict[str, tuple[str, Callable[[Result], list[str]]]] = {
    "races": ("job | workload | flinders | fastest peer | speed-up | target", race_cells),
    "scale": ("job, and what grows | work | time | memory | the larger job", scale_cells),
    "threads": ("job | one thread | two | speed-up | times a copy", thread_cells),
    "million": ("frames a second | times a copy | memory to bake 5 frames | 50 frames", million_cells),
    "parts": ("shape | flinders | CoACD 1.0.14", parts_cells),
    "awkward": ("job | flinders | the same with", awkward_cells),
    "python": ("Rust | Python | cost", python_cells),
    "editor": ("step | cooked | and fetched | sent", lambda row: list(row["cells"])),
}


def draw(races: list[Result]) -> None:
    figure = import_module("matplotlib.figure").Figure(figsize=(8, 0.27 * len(races) + 1), layout="constrained")
    axes, names = figure.subplots(), [f"{race['job']}: {race['workload']}".replace("`", "") for race in races]
    ratios, targets = [speed_up(race) for race in races], [race["target"] for race in races]
    colours = ["#3b7dbf" if ratio >= target else "#d9822b" for ratio, target in zip(ratios, targets, strict=True)]
    axes.barh(names, ratios, color=colours)
    axes.scatter(targets, names, marker="|", color="black", label="target", zorder=3)
    for name, ratio, target in zip(names, ratios, targets, strict=True):
        axes.text(1.08 * max(ratio, target), name, f"{ratio:.1f}×", va="center", fontsize=9)
    axes.set(xscale="log", xlim=(0.7 * min(1, *targets), 2 * max(ratios)), ylim=(len(races) - 0.4, -0.6))
    axes.set_xlabel("times as fast as the fastest peer")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=100)


def write(results: dict[str, list[Result]]) -> None:
    text = PAGE.read_text()
    for kind, (heading, cells) in TABLES.items():
        rows = [row for job, own in results.items() for row in own if kind == (job if job in TABLES else "races")]
        lines = [
            f"| {heading} |",
            "|---" * (heading.count("|") + 1) + "|",
            *(f"| {' | '.join(cells(row))} |" for row in rows),
        ]
        text = re.sub(f"(?s)(<!-- {kind} -->\n).*?(<!-- end -->)", "\\1" + "\n".join(lines) + "\n\\2", text)
        if kind == "races" and rows:
            draw(rows)
    PAGE.write_text(text)
