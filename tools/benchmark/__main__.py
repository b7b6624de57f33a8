"""Prints every figure of docs/benchmarks.md, as Markdown: python tools/benchmark --help."""

import os
import platform
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import accuracy
import click
import costs
import emulated
import safety
from table import Table
from workspace import Workspace

from ridgeid.cli import options
from ridgeid.errors import RidgeidError
from ridgeid.model import Model
from ridgeid.progress import CORES

SECTIONS: dict[str, Callable[[Workspace], Iterator[Table]]] = {
    "suites": accuracy.suites,
    "instructions": emulated.instructions,
    "profile": emulated.profile,
    "sizes": costs.sizes,
    "host": costs.host_times,
    "threshold": safety.threshold,
    "conditions": safety.bad_touches,
    "non-touches": safety.non_touches,
    "move": accuracy.model_move,
    "peer": accuracy.peer,
}
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
PAGE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True}, epilog=f"Sections: {', '.join(SECTIONS)}.")
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS), metavar="[SECTION]...")
@click.option("--skip", multiple=True, type=click.Choice(SECTIONS), metavar="SECTION")
@click.option(
    "--data",
    type=FOLDER,
    default="../shared",
    help="Holds benchmark/{touches,score}.py and prints/{train,test}.",
)
@click.option(
    "--cache",
    type=FOLDER,
    default=Path.home() / ".cache/ridgeid-benchmark",
    help="Keeps cut suites, synthetic padding and the peer's answers between runs.",
)
@options.model()
@click.option("--trial", is_flag=True, help="Small galleries of the training prints, for tuning.")
@click.option("--write", type=PAGE, help="Also put each table under its heading in this page.")
def main(
    sections: tuple[str, ...],
    skip: tuple[str, ...],
    data: Path,
    cache: Path,
    model: Path | None,
    trial: bool,
    write: Path | None,
) -> None:
    """Measures accuracy, cost and safety: every section, unless some are named."""
    if not (data / "benchmark/touches.py").is_file():
        raise click.UsageError(f"{data} has no benchmark/touches.py: see docs/benchmarks.md")
    try:
        with TemporaryDirectory() as scratch:
            os.environ["XDG_CONFIG_HOME"] = scratch  # for the emulated devices' keys
            chosen = Model.load(model) if model else Model.bundled()
            workspace = Workspace(data, cache, Path(scratch), chosen, trial)
            for table in measure(workspace, [n for n in sections or SECTIONS if n not in skip]):
                click.echo(table)
                if write:
                    write.write_text(table.put_into(write.read_text("utf-8")), "utf-8")
    except RidgeidError as error:
        raise click.ClickException(str(error)) from None


def measure(workspace: Workspace, sections: list[str]) -> Iterator[Table]:
    prints = "training, as a trial" if workspace.trial else "test"
    about = [prints, f"{workspace.model.id:08x}", f"{platform.machine()}, {CORES} cores"]
    yield Table("The run", ["Prints", "Model", "Host"], [about])
    for name in sections:
        start = time.monotonic()
        yield from SECTIONS[name](workspace)
        click.echo(f"({name}: {time.monotonic() - start:.0f} s)", err=True)


if __name__ == "__main__":
    main()
