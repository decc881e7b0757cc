"""Detection of the words whose usage or frequency differs significantly between groups of documents."""

lazy from wordkin.analysis.contrast.labeling import Cuts
lazy from wordkin.analysis.contrast.pipeline import run_contrast
lazy from wordkin.analysis.contrast.results import (
    ContrastResult,
    GroupSummary,
    GroupUsage,
    OverusedWord,
    WordDifference,
    format_changed_summary,
    format_frequency_verdict,
    format_notes,
)

__all__ = [
    "ContrastResult",
    "Cuts",
    "GroupSummary",
    "GroupUsage",
    "OverusedWord",
    "WordDifference",
    "format_changed_summary",
    "format_frequency_verdict",
    "format_notes",
    "run_contrast",
]
