"""The chart of aspect analysis: complaints to the left of zero and praise to the right, with a row for each aspect."""

import matplotlib
from matplotlib.figure import Figure

from wordkin.analysis.aspects import Aspect, AspectAnalysis
from wordkin.common.errors import escape_control_characters
from wordkin.visualization.aspect_text import format_share, get_complaint_share, sort_by_complaints
from wordkin.visualization.figures import MUTED_COLOR, Plot, get_series_color, use_figure_style
from wordkin.visualization.formatting import truncate_text
from wordkin.visualization.labels import select_font_families

_FIGURE_WIDTH = 8.0  # inches
_ROW_HEIGHT = 0.32  # inches
_MARGIN_HEIGHT = 1.3  # inches, for the title, the legend and the axis
_MAX_LABEL_LENGTH = 28  # characters


def _format_findings(aspect: Aspect) -> str:
    findings = [f"rating {aspect.rating:+.2f}"] if aspect.rating_differs else []
    if aspect.trend and aspect.trend != "none":
        findings.append(aspect.trend)
    return ", ".join(findings)


def plot_aspects(analysis: AspectAnalysis) -> Figure:
    aspects = sort_by_complaints(analysis.aspects)
    labels = [truncate_text(escape_control_characters(aspect.name), _MAX_LABEL_LENGTH) for aspect in aspects]
    series = {"mention it": ([aspect.share for aspect in aspects], get_series_color(0))}
    if analysis.polarity_source:
        series = {
            "complain": ([-get_complaint_share(aspect) for aspect in aspects], get_series_color(1)),
            "praise": ([aspect.positive or 0 for aspect in aspects], get_series_color(0)),
        }
    rows = range(len(aspects))
    with use_figure_style(), matplotlib.rc_context({"font.family": select_font_families(labels)}):
        figure = Plot(figsize=(_FIGURE_WIDTH, _MARGIN_HEIGHT + _ROW_HEIGHT * len(aspects)), layout="constrained")
        axes = figure.subplots()
        for name, (shares, color) in series.items():
            bars = axes.barh(rows, shares, color=color, label=name)
            axes.bar_label(bars, [format_share(abs(share)) for share in shares], padding=3, fontsize=9)
        axes.set_yticks(rows, labels)
        axes.invert_yaxis()
        axes.margins(x=0.12, y=0.02)
        axes.set_xticks([])
        axes.set_xlabel(f"Share of {len(analysis.documents):,} reviews")
        findings_axis = axes.secondary_yaxis("right")
        findings_axis.set_yticks(rows, list(map(_format_findings, aspects)), color=MUTED_COLOR, fontsize=9)
        for panel in axes, findings_axis:
            panel.spines[:].set_visible(False)
            panel.tick_params(length=0)
        figure.legend(loc="outside upper center", ncols=len(series), frameon=False)
    return figure
