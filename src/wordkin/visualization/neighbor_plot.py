"""The labeled scatter plot of query words and their nearest neighbors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D

from wordkin.common.errors import WordkinError, escape_control_characters, format_option
from wordkin.embeddings.similarity import normalize_rows
from wordkin.embeddings.word_vectors import WordVectors
from wordkin.visualization.figures import (
    MUTED_COLOR,
    TEXT_COLOR,
    Plot,
    get_series_color,
    get_series_marker,
    use_figure_style,
)
from wordkin.visualization.formatting import WordFormatter, truncate_text
from wordkin.visualization.labels import DEFAULT_FONT_FAMILY, measure_text, position_labels, select_font_families
from wordkin.visualization.projection import project_pca, project_tsne
from wordkin.visualization.word_selection import resolve_query_words

_MAX_LABEL_COUNT = 1000
_MAX_LABEL_LENGTH = 40  # characters
_MAX_TITLE_LENGTH = 90  # characters
_MAX_LEGEND_ENTRIES = 24
_CAPTIONS = {
    "tsne": "Words that are used alike tend to lie close together. Long distances mean little (t-SNE).",
    "pca": "The two directions in which these words differ most (PCA). Words may look closer than they are.",
}
_RING_LEGEND_LABEL = "a neighbour that words share; the ring has the colour of the second"

# Lengths are in typographic points, which are also the data units of the axes.
_POINTS_PER_INCH = 72
_BASE_AREA_SIZE = np.array([640.0, 520.0])
_BASE_LABEL_COUNT = 90  # the number of labels that fit in the base area
_AREA_GROWTH_FACTOR = 1.25
_MAX_AREA_WIDTH = 5000
_AREA_PADDING = np.array([60, 30])  # space for labels between the outermost markers and the edge
_QUERY_MARKER_RADIUS = 6.0
_NEIGHBOR_MARKER_RADIUS = 3.5
_MARKER_SIZE_PER_RADIUS = 1.7  # less than 2, so that the corners of a square marker stay near its radius
_RING_OFFSET = 2.5  # between a marker's radius and its ring
_MIN_LEADER_LINE_LENGTH = 6  # measured from the marker's radius
_TITLE_HEIGHT = 26
_TITLE_BASELINE_OFFSET = 18  # from the top edge
_LEGEND_ROW_HEIGHT = 16
_LEGEND_ENTRY_PADDING = 45  # the width of an entry's marker and spacing
_LEGEND_BOTTOM_MARGIN = 10
_CAPTION_HEIGHT = 20
_CAPTION_BASELINE_OFFSET = 7  # from the bottom edge


@dataclass(frozen=True)
class _Marker:
    """A word in the plot. Each query word forms a series, with its own color, together with its neighbors.

    Attributes:
        word: The word, in the model's spelling.
        is_query: Whether it is a query word.
        series: The index of the query word that it is, or else of the nearest query word that has it as a neighbor.
        ring_series: If it is a neighbor of several query words, the index of the second nearest of them.
    """

    word: str
    is_query: bool
    series: int
    ring_series: int | None

    @property
    def radius(self) -> float:
        return _QUERY_MARKER_RADIUS if self.is_query else _NEIGHBOR_MARKER_RADIUS

    @property
    def outer_radius(self) -> float:
        return self.radius if self.ring_series is None else self.radius + _RING_OFFSET


@dataclass(frozen=True)
class _Layout:
    """The geometry of the plot area. Every array but `area_size`, the width and height, has a row for each marker."""

    area_size: np.ndarray
    marker_positions: np.ndarray
    marker_radii: np.ndarray
    label_centers: np.ndarray
    label_sizes: np.ndarray


class _Fonts(NamedTuple):
    title: FontProperties
    query: FontProperties
    regular: FontProperties


def _build_markers(embeddings: WordVectors, query_words: list[str], topn: int, plain: bool) -> list[_Marker]:
    """Return a marker for each query word, followed by one for each distinct neighbor."""
    results = embeddings.similar(query_words, topn, plain=plain) if topn else []
    matches = [(entry.score, entry.word, series) for series, result in enumerate(results) for entry in result.entries]
    matches.sort(key=lambda match: -match[0])
    series_by_word: dict[str, list[int]] = {word: [] for word in query_words}  # the nearest query word first
    for _, word, series in matches:
        series_by_word.setdefault(word, []).append(series)
    if len(series_by_word) > _MAX_LABEL_COUNT:
        raise WordkinError(
            f"This plot needs {len(series_by_word):,} labels, and the maximum is {_MAX_LABEL_COUNT:,}. "
            f"Plot fewer words, lower {format_option('topn')}, or use `wordkin explore`."
        )
    markers = []
    for index, (word, nearest_series) in enumerate(series_by_word.items()):
        is_query = index < len(query_words)
        series = index if is_query else nearest_series[0]
        ring_series = nearest_series[1] if len(nearest_series) > 1 else None
        markers.append(_Marker(word, is_query, series, ring_series))
    return markers


def _select_fonts(texts: Sequence[str]) -> _Fonts:
    families = select_font_families(texts)
    query_weight = "bold" if families == [DEFAULT_FONT_FAMILY] else "normal"  # a fallback font may have no bold face
    return _Fonts(
        title=FontProperties(family=families, size=11),
        query=FontProperties(family=families, size=11.5, weight=query_weight),
        regular=FontProperties(family=families, size=9.5),
    )


def _compute_layout(points: np.ndarray, marker_radii: np.ndarray, label_sizes: np.ndarray) -> _Layout:
    """Scale the projected `points` to a plot area, and enlarge the area until every label fits.

    Both axes have the same scale, so that distances are not distorted.
    """
    centered = points - (points.min(axis=0) + points.max(axis=0)) / 2
    extent = np.maximum(np.ptp(points, axis=0), 1e-6)  # a smaller extent is rounding error
    max_size = _BASE_AREA_SIZE * max(1, math.sqrt(len(points) / _BASE_LABEL_COUNT))
    while max_size[0] <= _MAX_AREA_WIDTH:
        scale = ((max_size - 2 * _AREA_PADDING) / extent).min()
        height = max(scale * extent[1] + 2 * _AREA_PADDING[1], max_size[1] / 2)
        area_size = np.array([max_size[0], height])
        marker_positions = area_size / 2 + scale * centered
        label_centers = position_labels(marker_positions, marker_radii, label_sizes, area_size)
        if label_centers is not None:
            return _Layout(area_size, marker_positions, marker_radii, label_centers, label_sizes)
        max_size = max_size * _AREA_GROWTH_FACTOR
    raise WordkinError(
        f"These words are too close together to label without overlaps. Plot fewer, or lower {format_option('topn')}."
    )


def _count_legend_columns(labels: Sequence[str], font: FontProperties, area_width: float) -> int:
    max_label_width = max(measure_text(label, font)[0] for label in labels)
    column_count = area_width // (max_label_width + _LEGEND_ENTRY_PADDING)
    return int(np.clip(column_count, 1, len(labels)))


def _create_figure(area_size: np.ndarray, header_height: float, footer_height: float) -> tuple[Figure, Axes]:
    """Create a figure filled by invisible axes, whose origin is the lower left corner of the plot area."""
    width = area_size[0]
    top = area_size[1] + header_height
    figure = Plot(figsize=(width / _POINTS_PER_INCH, (top + footer_height) / _POINTS_PER_INCH), layout=None)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(-footer_height, top))
    axes.set_axis_off()
    return figure, axes


def _draw_leader_lines(axes: Axes, layout: _Layout) -> None:
    """Draw a thin line from each marker to its label, unless the two are adjacent."""
    lower_corners = layout.label_centers - layout.label_sizes / 2
    upper_corners = layout.label_centers + layout.label_sizes / 2
    endpoints = np.clip(layout.marker_positions, lower_corners, upper_corners)  # the nearest point of each label
    offsets = endpoints - layout.marker_positions
    is_detached = np.hypot(offsets[:, 0], offsets[:, 1]) > layout.marker_radii + _MIN_LEADER_LINE_LENGTH
    segments = np.stack([layout.marker_positions, endpoints], axis=1)[is_detached]
    axes.add_collection(LineCollection(list(segments), colors="#999999", linewidths=0.5, zorder=0))


def _create_ring(xs: list[float], ys: list[float], radius: float, color: str) -> Line2D:
    return Line2D(xs, ys, linestyle="", marker="o", markersize=2 * radius, markerfacecolor="none", color=color)


def _draw_markers(axes: Axes, markers: list[_Marker], positions: np.ndarray) -> list[Artist]:
    """Draw the markers and their rings, and return a legend handle for each series."""
    legend_handles: list[Artist] = []
    series_count = sum(marker.is_query for marker in markers)
    for series in range(series_count):
        indices = [index for index, marker in enumerate(markers) if marker.series == series]
        areas = [(_MARKER_SIZE_PER_RADIUS * markers[index].radius) ** 2 for index in indices]
        xs, ys = positions[indices].T
        color = get_series_color(series)
        handle = axes.scatter(xs, ys, s=areas, color=color, marker=get_series_marker(series), linewidths=0)
        legend_handles.append(handle)
    for marker, (x, y) in zip(markers, positions, strict=True):
        if marker.ring_series is not None:
            axes.add_line(_create_ring([x], [y], marker.outer_radius, get_series_color(marker.ring_series)))
    return legend_handles


def _add_legend(
    axes: Axes, handles: list[Artist], labels: list[str], font: FontProperties, column_count: int, top: float
) -> None:
    """Add a horizontally centered legend to the figure, with its upper edge at the y coordinate `top`."""
    _, width = axes.get_xlim()
    axes.figure.legend(
        handles,
        labels,
        loc="upper center",
        bbox_to_anchor=(width / 2, top),
        bbox_transform=axes.transData,
        borderaxespad=0,
        ncols=column_count,
        frameon=False,
        prop=font,
        handletextpad=0.1,
    )


def _add_title_and_caption(axes: Axes, title: str, title_font: FontProperties, caption: str) -> None:
    _, width = axes.get_xlim()
    bottom, top = axes.get_ylim()
    alignment = {"transform": axes.transData, "ha": "center"}
    title_y = top - _TITLE_BASELINE_OFFSET
    caption_y = bottom + _CAPTION_BASELINE_OFFSET
    axes.figure.text(width / 2, title_y, title, alignment, fontproperties=title_font, color=TEXT_COLOR)
    axes.figure.text(width / 2, caption_y, caption, alignment, size=8.5, color=MUTED_COLOR)


def _draw_figure(markers: list[_Marker], points: np.ndarray, labels: list[str], title: str, caption: str) -> Figure:
    """Lay out and draw the plot. `points` and `labels` have an entry for each of the `markers`."""
    fonts = _select_fonts([*labels, title])
    label_fonts = [fonts.query if marker.is_query else fonts.regular for marker in markers]
    label_sizes = np.array(list(map(measure_text, labels, label_fonts, strict=True)))
    marker_radii = np.array([marker.outer_radius for marker in markers])
    layout = _compute_layout(points, marker_radii, label_sizes)

    query_count = sum(marker.is_query for marker in markers)
    legend_labels = labels[: min(query_count, _MAX_LEGEND_ENTRIES)]
    column_count = _count_legend_columns(legend_labels, fonts.regular, layout.area_size[0])
    row_count = math.ceil(len(legend_labels) / column_count)
    has_rings = any(marker.ring_series is not None for marker in markers)
    header_height = _TITLE_HEIGHT + _LEGEND_ROW_HEIGHT * row_count + _LEGEND_BOTTOM_MARGIN
    footer_height = _CAPTION_HEIGHT + (_LEGEND_ROW_HEIGHT if has_rings else 0)
    figure, axes = _create_figure(layout.area_size, header_height, footer_height)

    _draw_leader_lines(axes, layout)
    series_handles = _draw_markers(axes, markers, layout.marker_positions)
    for label, font, (x, y) in zip(labels, label_fonts, layout.label_centers, strict=True):
        axes.text(x, y, label, fontproperties=font, color=TEXT_COLOR, ha="center", va="center_baseline")

    legend_top = layout.area_size[1] + header_height - _TITLE_HEIGHT
    _add_legend(axes, series_handles[: len(legend_labels)], legend_labels, fonts.regular, column_count, legend_top)
    if has_rings:
        ring_handle = _create_ring([], [], _NEIGHBOR_MARKER_RADIUS + _RING_OFFSET, MUTED_COLOR)
        _add_legend(axes, [ring_handle], [_RING_LEGEND_LABEL], fonts.regular, column_count, top=0)
    _add_title_and_caption(axes, title, fonts.title, caption)
    return figure


def plot_neighbors(
    embeddings: WordVectors,
    words: Sequence[str],
    topn: int,
    projection: str,
    seed: int,
    title: str,
    format_word: WordFormatter = escape_control_characters,
    plain: bool = False,
) -> Figure:
    """Plot query words and their nearest neighbors in two dimensions, with labels that never overlap.

    Args:
        embeddings: The vectors to plot.
        words: The query words. Those without a vector are skipped with a warning.
        topn: The number of neighbors of each query word.
        projection: "tsne" or "pca".
        seed: The seed of t-SNE.
        title: The title of the figure.
        format_word: Converts a word to the text of its label.
        plain: Whether to select the neighbors by cosine alone.

    Raises:
        WordkinError: No word has a vector, or the labels do not fit.
    """
    query_words = resolve_query_words(embeddings, words)
    markers = _build_markers(embeddings, query_words, topn, plain)
    unit_vectors = normalize_rows(embeddings[[marker.word for marker in markers]])
    points = project_tsne(unit_vectors, seed) if projection == "tsne" else project_pca(unit_vectors)
    labels = [truncate_text(format_word(marker.word), _MAX_LABEL_LENGTH) for marker in markers]
    title = truncate_text(escape_control_characters(title), _MAX_TITLE_LENGTH)
    with use_figure_style():
        return _draw_figure(markers, points, labels, title, _CAPTIONS[projection])
