"""Projection of words onto a semantic axis between pairs of opposite words, with confidence intervals."""

lazy from wordkin.analysis.axis.pipeline import run_axis
lazy from wordkin.analysis.axis.poles import Poles, parse_poles
lazy from wordkin.analysis.axis.projection import parse_axis_words, project_onto_axis
lazy from wordkin.analysis.axis.results import AxisPosition, AxisResult

__all__ = ["AxisPosition", "AxisResult", "Poles", "parse_axis_words", "parse_poles", "project_onto_axis", "run_axis"]
