"""Other tools at the benchmark's jobs. Each runs in a process of its own: see `__main__`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

Answer = dict[str, float]


@dataclass
class Trial:
    model: Path
    count: int
    folder: Path
    seconds: list[float] = field(default_factory=list)

    @contextmanager
    def clock(self) -> Iterator[None]:
        """Only what runs in here is timed: no start-up, no imports, no checking."""
        start = time.perf_counter()
        yield
        self.seconds.append(time.perf_counter() - start)


Rival = Callable[[Trial], Answer]
