"""Writes the fuzz targets' samples and first inputs: `python -m fuzz.prepare BUILD TARGET...`."""

import importlib
import sys
from pathlib import Path

from store.samples import model, template, view

FINGERS = 4


def write(folder, name, files):
    folder.mkdir(parents=True, exist_ok=True)
    for index, data in enumerate(files):
        (folder / f"{name}-{index}").write_bytes(data)


def main(build, *targets):
    build = Path(build)
    write(build / "samples", "model", [model().data])
    write(build / "samples", "finger", map(template, range(FINGERS)))
    write(build / "samples", "view", map(view, range(FINGERS)))
    for target in targets:
        seeded = Path(__file__).with_name(f"{target}.py").exists()
        seeds = importlib.import_module(f"fuzz.{target}").seeds() if seeded else []
        write(build / "corpus" / target, "seed", seeds)


if __name__ == "__main__":
    main(*sys.argv[1:])
