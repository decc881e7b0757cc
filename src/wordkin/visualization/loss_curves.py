"""The plot of a model's loss and held-out accuracy in each epoch."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wordkin.common.errors import WordkinError, escape_control_characters, format_option
from wordkin.visualization.figures import (
    TEXT_COLOR,
    Plot,
    get_series_color,
    get_series_marker,
    style_chart_axes,
    use_figure_style,
)
from wordkin.visualization.labels import select_font_families

type History = Sequence[Mapping[str, float]]

_MAX_EPOCHS_WITH_MARKERS = 40  # more markers would overlap
# The legend label of each metric, by its key in the history.
_LOSS_LABELS = {"loss": "training", "holdout_loss": "held out"}
_ACCURACY_LABELS = {"top1": "top 1", "top5": "top 5"}


def _draw_panel(axes: Axes, history: History, y_label: str, metric_labels: Mapping[str, str]) -> None:
    """Draw a curve for each metric in `metric_labels` that the history has."""
    epochs = [record["epoch"] for record in history]
    metrics = [metric for metric in metric_labels if metric in history[0]]
    for series_index, metric in enumerate(metrics):
        values = [record[metric] for record in history]
        color = get_series_color(series_index)
        marker = get_series_marker(series_index) if len(history) <= _MAX_EPOCHS_WITH_MARKERS else ""
        axes.plot(epochs, values, color=color, marker=marker, markersize=4, label=metric_labels[metric])
    axes.set(xlabel="Pass over the text (epoch)", ylabel=y_label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    style_chart_axes(axes)
    if len(metrics) > 1:
        axes.legend(frameon=False)


def plot_loss_curves(history: History, title: str) -> Figure:
    """Plot the loss by epoch, with a second panel for the held-out accuracy if it was recorded.

    Args:
        history: The metrics of each epoch, as in `Model.history`.
        title: The title of the figure.

    Raises:
        WordkinError: `history` is empty.
    """
    if not history:
        raise WordkinError(
            f"This model has no losses to plot. Training records them for every {format_option('method')} except svd."
        )
    panels = {"Mean error (loss)": _LOSS_LABELS}
    if "top1" in history[0]:
        panels["Held-out accuracy"] = _ACCURACY_LABELS
    title = escape_control_characters(title)
    with use_figure_style():
        figure = Plot(figsize=(1.5 + 4.5 * len(panels), 3.6), layout="constrained")
        figure.suptitle(title, family=select_font_families([title]), size=11, color=TEXT_COLOR, wrap=True)
        for panel_number, (y_label, metric_labels) in enumerate(panels.items(), start=1):
            axes = figure.add_subplot(1, len(panels), panel_number)
            _draw_panel(axes, history, y_label, metric_labels)
    return figure
