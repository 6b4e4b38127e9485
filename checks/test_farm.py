"""Batches on a Dask cluster and under Open Job Description; and the schema of graphs."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import jsonschema
import pytest
import tomllib
from conftest import BINARY, EXAMPLES, SAMPLES, flinders
from distributed import LocalCluster

BIN = Path(sys.executable).parent


@pytest.fixture(autouse=True)
def graph(in_scratch_folder):
    flinders("fragment", SAMPLES / "wall.glb", "-o", "a.glb", "--count", 60, "--save-graph", "a.toml")
    Path("in").mkdir()
    for at in range(39):
        shutil.copy(SAMPLES / ("wall.glb", "train.glb", "statue.glb")[at % 3], f"in/{at}.glb")
    Path("in/corrupt.glb").write_bytes(Path("a.glb").read_bytes()[:999])


def batch(folder, *flags, stderr=None):
    line = [BINARY, "batch", "a.toml", "--each", "model.path=in/*.glb", "-o", f"{folder}/{{name}}.glb", "--json"]
    settings = os.environ | {"FLINDERS_PYTHON": sys.executable}
    return subprocess.Popen([*line, "--sheet=false", *flags], stdout=subprocess.PIPE, stderr=stderr, env=settings)


def outputs(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.glb")}


def test_dask_gives_the_local_bytes_though_a_worker_is_killed():
    with ExitStack() as stack:

        def start(*line):
            process = subprocess.Popen([BIN / "dask", *line, "--no-dashboard", "--host", "127.0.0.1"])
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        loopback = ["--dashboard-address", "127.0.0.1:0"]
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", "where.json", *loopback)
        flags = ["--scheduler-file", "where.json", "--nthreads", "1", "--no-nanny", *loopback]
        workers = [start("worker", *flags) for _ in range(2)]
        while not Path("where.json").exists() or not Path("where.json").read_text().endswith("}"):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(Path("where.json").read_text())["address"]
        wait = f"import distributed; distributed.Client('{address}').wait_for_workers(2, 120)"
        subprocess.run([sys.executable, "-c", wait], check=True)
        running = batch("far", "--scheduler", address)
        while len(outputs("far")) < 8:
            assert running.poll() is None
            time.sleep(0.02)
        workers[0].kill()
        assert len(outputs("far")) < 39
        result = json.loads(running.communicate(timeout=300)[0])
    assert (running.returncode, result["made"], result["failed"]) == (1, 39, 1)
    batch("near").communicate()
    assert len(outputs("far")) == 39 and outputs("far") == outputs("near")
    failed = [job for job in json.loads(Path("far/manifest.json").read_text())["jobs"] if job["status"] == "failed"]
    assert [job["values"] for job in failed] == [{"model.path": "in/corrupt.glb"}] and "truncated" in failed[0]["error"]


def test_a_scheduler_with_no_workers_is_named():
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        with batch("far", "--scheduler", cluster.scheduler_address, stderr=subprocess.PIPE) as running:
            said = running.stderr.readline()
            running.terminate()
    assert b"has no workers" in said


def test_a_scheduler_that_is_not_there_is_named():
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        said = batch("far", "--scheduler", f"127.0.0.1:{own.getsockname()[1]}").communicate()[0]
    assert "can't reach the scheduler" in json.loads(said)["error"]


def test_openjd_takes_the_template_and_runs_a_task():
    axes = ["--each", "model.path=in/*.glb", "--wedge", "break.seed=1..3"]
    assert flinders("batch", "a.toml", *axes, "-o", "out/{name}_{seed}.glb", "--openjd", "job.json")["jobs"] == 120
    subprocess.run([BIN / "openjd", "check", "job.json"], check=True)
    space = json.loads(Path("job.json").read_text())["steps"][0]["parameterSpace"]["taskParameterDefinitions"]
    paths = [own for own in space if str(Path.cwd()) in str(own["range"])]
    assert len(paths) >= 3 and all(own["type"] == "PATH" for own in paths)
    task = ["--step", "Run", "--maximum-tasks", "1", "-p", f"Command={BINARY}"]
    subprocess.run([BIN / "openjd", "run", "job.json", *task], check=True)
    flinders("run", "a.toml", "--set", "model.path=in/0.glb", "--set", "break.seed=1", "-o", "b.glb")
    assert outputs("out") == {"0_1.glb": Path("b.glb").read_bytes()}


def test_the_schema_takes_the_examples_and_refuses_mistakes():
    schema = json.loads(flinders("generate", "schema")["text"])
    jsonschema.Draft7Validator.check_schema(schema)
    checker, text = jsonschema.Draft7Validator(schema), Path("a.toml").read_text()
    for path in [Path("a.toml"), *EXAMPLES]:
        checker.validate(tomllib.loads(path.read_text()))
    for right, wrong in [
        ("count =", "cuont ="),
        ('"gravity"', '"levity"'),
        ("count = 60", 'type = "x"'),
        ("from", "of"),
    ]:
        assert right in text and not checker.is_valid(tomllib.loads(text.replace(right, wrong)))
