"""Plots of the results of `contrast` and `axis`. They fit the text width of a paper, whose caption is their title."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wordkin.analysis.axis import AxisPosition, AxisResult
from wordkin.analysis.contrast import ContrastResult
from wordkin.common.errors import escape_control_characters, warn
from wordkin.visualization.figures import (
    MUTED_COLOR,
    TEXT_COLOR,
    Plot,
    get_series_color,
    style_chart_axes,
    use_figure_style,
)
from wordkin.visualization.formatting import WordFormatter, truncate_text
from wordkin.visualization.labels import select_font_families

_FIGURE_WIDTH = 7.0  # inches
_WORD_ROW_HEIGHT = 0.24  # inches
_MAX_LABEL_LENGTH = 28  # characters
_MAX_CHANGED_WORDS = 20
_MAX_NEIGHBOR_COLUMNS = 3  # the number of groups whose neighbors fit beside the bars
_NEIGHBOR_COLUMNS_LENGTH = 72  # characters in all neighbor columns together
_MAX_TRACKED_WORDS = 30  # each has a row of panels
_PANEL_TICKS_LENGTH = 36  # characters of tick labels that fit side by side below a panel
_MAX_TICK_LINE_COUNT = 3


class _Estimate(NamedTuple):
    """A value and its confidence interval. They are None where a word is too rare in a group."""

    value: float | None
    low: float | None
    high: float | None


def _truncate_label(text: str) -> str:
    return truncate_text(text, _MAX_LABEL_LENGTH)


def _format_group_names(contrast: ContrastResult) -> list[str]:
    return [_truncate_label(escape_control_characters(group.name)) for group in contrast.groups]


def _join_words(words: Sequence[str], max_length: int) -> str:
    """Join as many leading words as fit in `max_length` characters. Only a single word is ever truncated."""
    count = len(words)
    while count > 1 and len(", ".join(words[:count])) > max_length:
        count -= 1
    return truncate_text(", ".join(words[:count]), max_length)


@contextmanager
def _use_paper_style(texts: Sequence[str]) -> Iterator[None]:
    """Apply the shared figure style, with small text in fonts that support the characters of `texts`."""
    with use_figure_style():
        families = select_font_families(texts)
        with matplotlib.rc_context(
            {"font.family": families, "font.size": 9, "text.color": TEXT_COLOR, "axes.titlesize": 9}
        ):
            yield


def _label_word_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Label the y axis with one word for each row, from top to bottom."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)


def plot_changed_words(contrast: ContrastResult, format_word: WordFormatter) -> Figure:
    """Plot the largest changes as bars. If there are few groups, list each word's neighbors in each group."""
    differences = contrast.changed[:_MAX_CHANGED_WORDS]
    labels = [_truncate_label(format_word(difference.word)) for difference in differences]
    group_names = _format_group_names(contrast) if len(contrast.groups) <= _MAX_NEIGHBOR_COLUMNS else []
    column_length = _NEIGHBOR_COLUMNS_LENGTH // max(len(group_names), 1)
    neighbor_columns = []
    for group_index in range(len(group_names)):
        neighbor_lists = [difference.groups[group_index].neighbours for difference in differences]
        cells = [_join_words(list(map(format_word, neighbors)), column_length) for neighbors in neighbor_lists]
        neighbor_columns.append(cells)

    with _use_paper_style([*labels, *group_names, *map("".join, neighbor_columns)]):
        figure = Plot(figsize=(_FIGURE_WIDTH, 1 + _WORD_ROW_HEIGHT * len(differences)), layout="constrained")
        if not differences:
            figure.text(0.5, 0.5, "No word's use differs by more than chance.", ha="center", va="center")
            return figure
        width_ratios = [1, *(4 / len(group_names) for _ in group_names)]
        bar_axes, *column_axes = figure.subplots(1, len(width_ratios), width_ratios=width_ratios, squeeze=False)[0]
        changes = [difference.change or 0 for difference in differences]
        bar_axes.barh(range(len(differences)), changes, height=0.62, color=get_series_color(0))
        _label_word_rows(bar_axes, labels)
        bar_axes.set(xlabel="Change, at least", xlim=(0, None))
        for axes, group_name, cells in zip(column_axes, group_names, neighbor_columns, strict=True):
            axes.set_ylim(bar_axes.get_ylim())
            axes.set_axis_off()
            axes.set_title(truncate_text(group_name, column_length), loc="left", weight="bold")
            for row, cell in enumerate(cells):
                axes.text(0, row, cell, va="center", size=7.5, in_layout=False)
    return figure


def _draw_estimates(axes: Axes, estimates: Sequence[_Estimate], color: str) -> None:
    """Draw each group's estimate with an error bar. The reference group has no interval, and its marker is hollow."""
    for x, (value, low, high) in enumerate(estimates):
        if value is None or low is None or high is None:
            axes.annotate(
                "too rare", (x, 0), xytext=(0, 4), textcoords="offset points", ha="center", size=7, color=MUTED_COLOR
            )
        elif low == high:
            axes.plot(x, value, "o", color=color, markerfacecolor="white", markersize=4.5, clip_on=False, zorder=3)
        else:
            axes.plot([x, x], [low, high], color=color, linewidth=1.2)
            axes.plot(x, value, "o", color=color, markersize=4.5, clip_on=False, zorder=3)
    axes.set_xlim(-0.5, len(estimates) - 0.5)
    style_chart_axes(axes)


def _wrap_tick_labels(labels: Sequence[str]) -> list[str] | None:
    """Wrap the labels so that they fit side by side below a panel, or return None if they cannot."""
    line_length = max(_PANEL_TICKS_LENGTH // len(labels), 1)
    wrapped_labels = [textwrap.wrap(label, line_length, break_long_words=False) for label in labels]
    max_line_length = max(len(line) for lines in wrapped_labels for line in lines)
    max_line_count = max(map(len, wrapped_labels))
    if max_line_length * len(labels) > _PANEL_TICKS_LENGTH or max_line_count > _MAX_TICK_LINE_COUNT:
        return None
    return ["\n".join(lines) for lines in wrapped_labels]


def plot_tracked_words(contrast: ContrastResult, format_word: WordFormatter) -> Figure:
    """Plot each word of `contrast.asked` by group: its distance from the reference group, and its frequency."""
    if len(contrast.asked) > _MAX_TRACKED_WORDS:
        warn(f"The figure shows only the first {_MAX_TRACKED_WORDS} words. The table includes all of them.")
    differences = contrast.asked[:_MAX_TRACKED_WORDS]
    labels = [_truncate_label(format_word(difference.word)) for difference in differences]
    max_distance = max(usage.distance_high or 0 for difference in differences for usage in difference.groups)
    group_names = _format_group_names(contrast)
    wrapped_names = _wrap_tick_labels(group_names)
    rotate_ticks = wrapped_names is None
    width = max(_FIGURE_WIDTH, 0.45 * len(group_names))
    height = 0.8 + 1.15 * len(differences)
    if rotate_ticks:
        height += 0.05 * max(map(len, group_names))

    with _use_paper_style([*labels, *group_names]):
        figure = Plot(figsize=(width, height), layout="constrained")
        panels = figure.subplots(len(differences), 2, sharex=True, squeeze=False)
        for (distance_axes, rate_axes), difference, label in zip(panels, differences, labels, strict=True):
            usages = difference.groups
            distances = [_Estimate(usage.distance, usage.distance_low, usage.distance_high) for usage in usages]
            rates = [_Estimate(usage.rate, usage.rate_low, usage.rate_high) for usage in usages]
            _draw_estimates(distance_axes, distances, get_series_color(0))
            _draw_estimates(rate_axes, rates, get_series_color(1))
            distance_axes.set_ylim(0, max(1.0, 1.05 * max_distance))
            distance_axes.set_ylabel(label, rotation=0, ha="right", va="center", weight="bold", labelpad=10)
            rate_axes.set_ylim(0, None)
        panels[0, 0].set_title("Distance from the use at ○, 95% interval", loc="left")
        panels[0, 1].set_title("Uses in 10,000 words, 95% interval", loc="left")
        for axes in panels[-1]:
            axes.set_xticks(range(len(group_names)), wrapped_names or group_names)
            if rotate_ticks:
                axes.tick_params(axis="x", labelrotation=40, labelrotation_mode="xtick")
    return figure


def _draw_axis_position(axes: Axes, row: int, position: AxisPosition) -> None:
    if position.low > 0:
        color = fill_color = get_series_color(0)
    elif position.high < 0:
        color = fill_color = get_series_color(1)
    else:
        color = MUTED_COLOR
        fill_color = "white"
    axes.plot([position.low, position.high], [row, row], color=color, linewidth=1.2)
    axes.plot(position.score, row, "o", color=color, markerfacecolor=fill_color, markersize=5)


def _format_pole(words: Sequence[str], format_word: WordFormatter) -> str:
    distinct_words = dict.fromkeys(map(format_word, words))
    return ", ".join(distinct_words)


def plot_axis_positions(axis: AxisResult, format_word: WordFormatter) -> Figure:
    """Plot each word's score with its confidence interval. The marker is hollow if the interval contains zero."""
    labels = [_truncate_label(format_word(position.word)) for position in axis.positions]
    positive_words, negative_words = zip(*axis.poles, strict=True)
    positive_pole = _format_pole(positive_words, format_word)
    negative_pole = _format_pole(negative_words, format_word)
    max_magnitude = max(max(-position.low, position.high) for position in axis.positions)
    x_limit = 1.08 * max(0.01, max_magnitude)

    with _use_paper_style([*labels, positive_pole, negative_pole]):
        figure = Plot(figsize=(0.8 * _FIGURE_WIDTH, 1.1 + _WORD_ROW_HEIGHT * len(labels)), layout="constrained")
        axes = figure.add_subplot()
        axes.axvline(0, color=MUTED_COLOR, linewidth=0.8)
        for row, position in enumerate(axis.positions):
            _draw_axis_position(axes, row, position)
        _label_word_rows(axes, labels)
        axes.grid(axis="y", color="#efefef")
        axes.set(xlim=(-x_limit, x_limit), xlabel="Cosine with the axis, 95% interval")
        axes.set_title(textwrap.fill(f"← {negative_pole}", _MAX_LABEL_LENGTH), loc="left", weight="bold")
        axes.set_title(textwrap.fill(f"{positive_pole} →", _MAX_LABEL_LENGTH), loc="right", weight="bold")
    return figure
