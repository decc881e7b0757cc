"""The style that all Matplotlib figures share, and their reproducible rendering and saving."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wordkin.common import files, outputs
from wordkin.common.errors import WordkinError
from wordkin.visualization.labels import DEFAULT_FONT_FAMILY

TEXT_COLOR = "#222222"
MUTED_COLOR = "#666666"
# Okabe and Ito's palette, which is safe for color-blind readers. Each series also has its own marker.
_SERIES_COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_SERIES_MARKERS = "os^DvPX*hp<"
_FILE_DPI = 160
_NOTEBOOK_DPI = 100
# The supported formats. Omitting the timestamps makes the files reproducible.
_METADATA_BY_FORMAT: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_RC_PARAMS: Any = {
    "text.usetex": False,
    "text.parse_math": False,
    "font.family": DEFAULT_FONT_FAMILY,
    "pdf.fonttype": 42,  # embeds TrueType fonts instead of Type 3
    "svg.hashsalt": "wordkin",  # makes the ids of SVG elements reproducible
}


class Plot(Figure):
    """A figure that a notebook displays without pyplot. Create it and draw on it inside `use_figure_style`."""

    def _repr_png_(self) -> bytes:
        return render_figure(self, "png", _NOTEBOOK_DPI)


@contextmanager
def use_figure_style() -> Iterator[None]:
    """Apply the shared Matplotlib settings, under which words are drawn as plain text and never parsed as TeX."""
    with matplotlib.rc_context(_RC_PARAMS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `select_font_families` has already warned once
        yield


def get_series_color(series_index: int) -> str:
    return _SERIES_COLORS[series_index % len(_SERIES_COLORS)]


def get_series_marker(series_index: int) -> str:
    return _SERIES_MARKERS[series_index % len(_SERIES_MARKERS)]


def style_chart_axes(axes: Axes) -> None:
    """Hide the top and right spines, and add a light horizontal grid."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e6e6")


def render_figure(figure: Figure, image_format: str, dpi: int = _FILE_DPI) -> bytes:
    """Return the figure as a "png", "svg" or "pdf" file. The same figure always gives the same bytes."""
    buffer = io.BytesIO()
    metadata = _METADATA_BY_FORMAT[image_format]
    with use_figure_style():
        figure.savefig(buffer, format=image_format, dpi=dpi, metadata=metadata, facecolor="white")
    return buffer.getvalue()


def render_data_url(figure: Figure) -> str:
    """Return the figure as an SVG data URL, for the `src` attribute of an image."""
    encoded_svg = base64.b64encode(render_figure(figure, "svg")).decode()
    return f"data:image/svg+xml;base64,{encoded_svg}"


def _infer_image_format(path: Path) -> str:
    image_format = path.suffix.lower().removeprefix(".")
    if image_format not in _METADATA_BY_FORMAT:
        raise WordkinError(f"Cannot save a figure as {path}. Use the extension .png, .svg or .pdf.")
    return image_format


def save_figure(figure: Figure, path: files.PathLike | None, force: bool = False) -> Figure:
    """Save the figure atomically, and return it.

    Args:
        figure: The figure to save.
        path: The output file, whose extension selects the format. If None, nothing is saved.
        force: Whether to overwrite an existing file that is not an image.

    Raises:
        WordkinError: The extension is unsupported, or the file cannot or may not be written.
    """
    if path is None:
        return figure
    output_path = files.expand_path(path)
    image_format = _infer_image_format(output_path)
    outputs.check_output(output_path, outputs.IMAGE_FILE_TYPE, force=force)
    image = render_figure(figure, image_format)
    with files.write_atomically(output_path) as temp_path:
        temp_path.write_bytes(image)
    return figure
