"""Runs the jobs of `flinders batch --scheduler`. It reads their arguments, and prints each one's place and answer."""

import json
import sys
from importlib import import_module

from . import _native


def say(place: int | None, answer: object) -> None:
    print(json.dumps([place, answer]), flush=True)


def job(arguments: list[str]) -> object:
    # Dask gives a worker as many jobs at once as it has threads.
    return json.loads(_native.answer([*arguments, "--threads=1"]))


def main(address: str) -> None:
    jobs = json.load(sys.stdin)
    try:
        distributed = import_module("distributed")
        client = distributed.Client(address, timeout=15)
    except ImportError:
        return say(None, {"error": "--scheduler needs Dask: pip install 'flinders[dask]'"})
    except (OSError, ValueError) as error:
        return say(None, {"error": f"can't reach the scheduler at {address}: {error}"})
    with client:
        if not client.nthreads():
            # A cluster may start its workers only once it has jobs.
            print(f"note: the scheduler at {address} has no workers; waiting for one", file=sys.stderr, flush=True)
        # By its module's name, which the workers import, and not as a part of this script.
        futures = client.map(import_module("flinders._dask").job, jobs, pure=False)
        places = {future: at for at, future in enumerate(futures)}
        for future in distributed.as_completed(futures):
            try:
                say(places[future], future.result())
            except Exception as error:
                say(places[future], {"error": f"on the cluster: {error!r}", "notes": []})


if __name__ == "__main__":
    main(sys.argv[1])
