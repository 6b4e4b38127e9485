"""The commands, graphs and Python in the docs run as they stand, and their links and pictures are whole."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BINARY, ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPT = ROOT / "docs/pictures.sh"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def lines(page):
    return "".join(blocks(page, "sh")).replace("\\\n", "").replace("cargo run --release --", "flinders").splitlines()


def commands(page):
    return [line for line in lines(page) if line.startswith("flinders ")]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_run(page):
    shutil.copytree(SAMPLES, "samples")
    for graph in blocks(page, "toml"):
        Path(graph.splitlines()[0].removeprefix("# ")).write_text(graph)
    path = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
    for command in commands(page):
        subprocess.run(command, shell=True, check=True, env=os.environ | {"PATH": path})


def test_only_builds_and_benchmarks_are_left_to_other_scripts():
    others = [line for page in PAGES for line in lines(page) if line not in commands(page)]
    scripts = (ROOT / ".ci/run").read_text() + (ROOT / "checks/installs.sh").read_text().replace(" --quiet", "")
    benchmarks = blocks(ROOT / "docs/performance.md", "sh")[-1].splitlines()
    assert benchmarks
    assert [line for line in others if line not in scripts] == benchmarks


def test_each_line_of_the_readme_has_a_picture():
    pictures = [link for link in links(PAGES[0]) if link.endswith((".gif", ".jpg"))]
    assert len(pictures) >= len(commands(PAGES[0])) >= 6


def links(page):
    return re.findall(r"\]\(([^)]+)\)", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_links_lead_somewhere_and_every_picture_is_shown():
    linked = set()
    for page in [*PAGES, ROOT / "ARCHITECTURE.md", ROOT / "examples/README.md"]:
        for link in links(page):
            name, _, anchor = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, link)
            linked.add(target)
    files = [*(ROOT / "docs").rglob("*"), *(ROOT / "examples").iterdir()]
    pictures = {file for file in files if file.suffix in (".png", ".jpg", ".gif")}
    assert pictures
    assert (pictures | set(PAGES[1:])) - linked == set()
    assert sum(picture.stat().st_size for picture in pictures) < 10_000_000


def test_the_script_makes_each_picture():
    words = set(re.findall(r"^(?:picture|strip|substance|if is_wanted) (\w+)", SCRIPT.read_text(), re.MULTILINE))
    assert words - {"examples"} == {picture.stem for picture in (ROOT / "docs/pictures").iterdir()}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_runs(page):
    shutil.copytree(SAMPLES, "samples")
    shutil.copytree(ROOT / "examples", "examples")
    subprocess.run([sys.executable, "-c", "".join(blocks(page, "python"))], check=True)
