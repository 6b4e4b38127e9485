"""The command."""

import os
import sys

from . import _native


def main() -> None:
    # `batch --scheduler` comes back to this Python for Dask.
    os.environ.setdefault("FLINDERS_PYTHON", sys.executable)
    sys.exit(_native.main(sys.argv))


if __name__ == "__main__":
    main()
