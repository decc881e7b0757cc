"""The wording of the results of aspect analysis, which the command, the chart and the pages share."""

from collections.abc import Sequence

from wordkin.analysis.aspects import Aspect, AspectAnalysis
from wordkin.analysis.aspects.inference import FALSE_DISCOVERY_RATE
from wordkin.analysis.aspects.results import GroupShare

_MIN_WHOLE_PERCENT = 0.0995  # a smaller share gets a decimal


def format_share(share: float) -> str:
    return f"{share:.0%}" if share >= _MIN_WHOLE_PERCENT or not share else f"{share:.1%}"


def format_interval(estimate: Aspect | GroupShare) -> str:
    return f"{100 * estimate.low:.1f}\N{EN DASH}{estimate.high:.1%}"


def get_complaint_share(aspect: Aspect) -> float:
    """Return the share of complaints, or of mentions if there is no polarity."""
    return aspect.share if aspect.negative is None else aspect.negative


def sort_by_complaints(aspects: Sequence[Aspect]) -> list[Aspect]:
    return sorted(aspects, key=get_complaint_share, reverse=True)


def build_page_variables(analysis: AspectAnalysis) -> dict[str, object]:
    """Return the variables of the template aspect_answer.html."""
    aspects = sort_by_complaints(analysis.aspects)
    bar_lengths = [share for aspect in aspects for share in (get_complaint_share(aspect), aspect.positive or 0)]
    return {
        "aspect_analysis": analysis,
        "aspects": aspects,
        "max_share": max(bar_lengths, default=0) or 1,
        "format_share": format_share,
        "format_interval": format_interval,
        "false_discovery_rate": FALSE_DISCOVERY_RATE,
    }
