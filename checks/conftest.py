"""The second suite: flinders against real files and against programs that are not ours.

It needs the corpus, Node.js and the packages of this folder, and fails without them.
"""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent
SAMPLES = ROOT / "samples"
CORPUS = Path(os.environ.get("FLINDERS_CORPUS", ROOT.parent / "shared" / "corpus"))
SHOTS = CORPUS.parent / "shots"
BINARY = Path(os.environ.get("FLINDERS_BINARY", ROOT / "target" / "debug" / "flinders"))
# checks/sweep.sh sets this, to run the cases that CI has no time for.
IS_SWEEP = bool(os.environ.get("FLINDERS_SWEEP"))

EXAMPLES = sorted((ROOT / "examples").glob("*.toml"))
assert EXAMPLES, "there are no examples"


def pytest_generate_tests(metafunc):
    """Refuses an empty list of parameters. pytest would skip the test, and the suite would pass."""
    for mark in metafunc.definition.iter_markers("parametrize"):
        assert len(mark.args[1]) > 0, f"{metafunc.definition.nodeid} has no cases"


def sample(cases, first=0):
    """Every third of them, or in a sweep all. Tests start at different ones, so that each model is met by some."""
    return cases if IS_SWEEP else cases[first::3]


def flinders(*arguments):
    done = subprocess.run([BINARY, *map(str, arguments), "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def node(script, *arguments):
    return json.loads(subprocess.check_output(["node", HERE / script, *map(str, arguments)]))


def pixar(*arguments):
    return json.loads(subprocess.check_output([sys.executable, HERE / "pixar.py", *map(str, arguments)]))


def table(path):
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    assert rows, f"{path} has no rows"
    return rows


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
