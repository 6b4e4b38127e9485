#!/usr/bin/env python3
"""Makes the Blender extension: a zip of the add-on and a wheel of flinders, for that wheel's platform."""

import argparse
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
MANIFEST = """\
schema_version = "1.0.0"
id = "flinders"
name = "flinders"
version = "{version}"
tagline = "Shatter, slice, crumble and smash models"
maintainer = "The flinders project"
type = "add-on"
tags = ["Mesh", "Physics", "Animation"]
blender_version_min = "4.2.0"
license = ["SPDX:MIT", "SPDX:Apache-2.0"]
platforms = ["{platform}"]
wheels = ["./wheels/{wheel}"]
"""


def platform_of(tag: str) -> str:
    """Blender's name for a wheel's platform."""
    system = "windows" if tag.startswith("win") else "macos" if tag.startswith("macosx") else "linux"
    return f"{system}-{'arm64' if tag.endswith(('arm64', 'aarch64')) else 'x64'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=Path, help="where the zip goes")
    options = parser.parse_args()
    _, version, *_, tag = options.wheel.stem.split("-")
    platform = platform_of(tag)
    path = options.folder / f"flinders-blender-{version}-{platform}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "blender_manifest.toml", MANIFEST.format(version=version, platform=platform, wheel=options.wheel.name)
        )
        archive.write(options.wheel, f"wheels/{options.wheel.name}", zipfile.ZIP_STORED)
        for file in [*sorted((HERE / "flinders_blender").glob("*.py")), *sorted(HERE.parent.glob("LICENSE-*"))]:
            archive.write(file, file.name)
    print(path)


if __name__ == "__main__":
    main()
