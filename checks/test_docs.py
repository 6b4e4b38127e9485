"""The commands, graphs and Python in the docs run as they stand."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BINARY, ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_the_readme_has_its_main_command_and_recipes():
    assert len(commands(PAGES[0])) >= 6


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_runs(page):
    shutil.copytree(SAMPLES, "samples")
    shutil.copytree(ROOT / "examples", "examples")
    subprocess.run([sys.executable, "-c", "".join(blocks(page, "python"))], check=True)
