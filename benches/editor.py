"""What the editor's server costs, measured from a client on loopback that fetches what the page would."""

import http.client
import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

STEPS = 30


class Client:
    def __init__(self, address: str) -> None:
        parts = urlsplit(address)
        self.connection, self.prefix = http.client.HTTPConnection(parts.netloc), parts.path
        self.blobs: set[int] = set()

    def fetch(self, path: str, body: object = None) -> bytes:
        method, data = ("POST", json.dumps(body).encode()) if body else ("GET", None)
        self.connection.request(method, f"{self.prefix}api/{path}", data, {"content-type": "application/json"})
        return self.connection.getresponse().read()

    def scene(self, command: dict[str, Any]) -> Any:
        state = json.loads(self.fetch("command", command))
        while not state["result"] or state["result"]["asked"] != state["asked"]:
            state = json.loads(self.fetch(f"state?after={state['serial']}"))
        return state["result"]["scene"]

    def step(self, node: str, key: str, value: object) -> tuple[float, float, set[str]]:
        """The seconds until the result, those until its new blobs have come too, and which they were."""
        start = time.perf_counter()
        scene = self.scene({"do": "edit", "edits": [{"op": "put", "id": node, "key": key, "value": value}]})
        cooked = time.perf_counter() - start
        numbers = {name: scene["batches"][0][name] for name in ("points", "corners", "normals", "uvs", "colors")}
        new = {
            name: it for name, it in {**numbers, "rows": scene["still"]["rows"]}.items() if it and it not in self.blobs
        }
        self.fetch("blobs?numbers=" + ",".join(map(str, new.values())))
        self.blobs.update(new.values())
        return cooked, time.perf_counter() - start, set(new)


@contextmanager
def editing(binary: Path, file: Path) -> Iterator[Client]:
    with subprocess.Popen([binary, "edit", file, "--no-open", "--json"], stdout=subprocess.PIPE) as server:
        try:
            yield Client(json.loads(server.stdout.readline() if server.stdout else "")["address"])
        finally:
            server.kill()
            file.with_name(f".{file.stem}.toml.draft").unlink(missing_ok=True)


def pieces_rows(binary: Path, kit: Path, blob: Path) -> Iterator[list[str]]:
    with editing(binary, blob) as client:
        client.scene({"do": "view"})
        first, whole, _ = client.step("model", "path", kit.name)
        yield ["`kit`: the first cook", f"{1000 * first:.0f} ms", f"{1000 * whole:.0f} ms", "everything"]
        for key in ("explode", "piece"):
            if key == "piece":
                client.step("pieces", "output", "some")
            cooked, fetched, sent = zip(*(client.step("pieces", key, step + 1) for step in range(STEPS)), strict=True)
            times = [f"{1000 * statistics.median(it):.1f} ms" for it in (cooked, fetched)]
            yield [f"a step of {key.title()}", *times, ", ".join(sorted(set().union(*sent)))]


def scrub_row(binary: Path, blob: Path) -> list[str]:
    graph = blob.with_name("scrub.toml")
    job = f"fragment {blob.name} -o out.glb --count 10000 --frames 0..99 --save-graph {graph.name} --quiet"
    subprocess.run([binary, *job.split()], cwd=blob.parent, check=True)
    with editing(binary, graph) as client:
        while not (reel := client.scene({"do": "view"})["reel"])["levels"]:
            time.sleep(0.2)
        seconds = []
        for frame in range(100):
            start = time.perf_counter()
            size = len(client.fetch(f"frame?reel={reel['id']}&frame={frame * 37 % 100}"))
            seconds.append(time.perf_counter() - start)
    took = 1000 * statistics.median(seconds)
    return ["a cached frame of 10,000 fragments", "", f"{took:.1f} ms", f"{size / 1e6:.1f} MB of transforms"]


def rows(binary: Path, kit: Path, blob: Path) -> list[dict[str, Any]]:
    return [{"cells": cells} for cells in (*pieces_rows(binary, kit, blob), scrub_row(binary, blob))]
