"""HTML reports in one file, with no script and nothing to fetch. All text is escaped."""

import base64
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import jinja2
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

# Distinct to readers with any common colour blindness.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]


class Report:
    """Blocks appear in the order of the calls. Plots and pictures in a run sit side by side."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title, self._subtitle = title, subtitle
        self._blocks: list[dict[str, object]] = []

    def heading(self, text: str) -> None:
        self._add("heading", text=text)

    def text(self, text: str) -> None:
        self._add("text", text=text)

    def facts(self, facts: Mapping[str, object]) -> None:
        """Headline figures, each under its label."""
        self._add("facts", facts=facts)

    def table(
        self, columns: Sequence[str], rows: Iterable[Sequence[object]], caption: str = ""
    ) -> None:
        """The first column names the row, and the others are aligned as numbers."""
        self._add("table", columns=columns, rows=list(rows), caption=caption)

    @contextmanager
    def plot(self, caption: str, wide: bool = False) -> Iterator[Axes]:
        """Axes to draw on. Labelled lines get a legend."""
        with matplotlib.rc_context({"svg.hashsalt": "ridgeid"}):  # the same bytes on every run
            figure = Figure(figsize=(10.4 if wide else 5.2, 3.7), layout="constrained")
            axes = figure.add_subplot(axisbelow=True)
            axes.set_prop_cycle(color=COLOURS)
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(color="#e6e6e6")
            yield axes
            if axes.get_legend_handles_labels()[0] and not axes.get_legend():
                axes.legend(fontsize="small")
            svg = io.BytesIO()
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        self._image("svg+xml", svg, caption, wide)

    def picture(self, pixels: NDArray[np.uint8], caption: str, wide: bool = False) -> None:
        """A grey or RGB image."""
        png = io.BytesIO()
        Image.fromarray(pixels).save(png, format="png")
        self._image("png", png, caption, wide)

    def save(self, path: Path) -> None:
        source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
        page = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
            title=self._title, subtitle=self._subtitle, blocks=self._blocks
        )
        path.write_text(page, encoding="utf-8", errors="backslashreplace")

    def _image(self, kind: str, data: io.BytesIO, caption: str, wide: bool) -> None:
        source = f"data:image/{kind};base64,{base64.b64encode(data.getvalue()).decode()}"
        self._add("image", source=source, caption=caption, wide=wide)

    def _add(self, kind: str, **fields: object) -> None:
        self._blocks.append({"kind": kind, **fields})
