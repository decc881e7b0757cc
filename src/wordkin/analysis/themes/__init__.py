"""Clustering of the documents of a corpus into labeled themes."""

lazy from wordkin.analysis.themes.pipeline import THEME_TABLE, assign_themes
lazy from wordkin.analysis.themes.results import SampleThemes, Theme, ThemeList
lazy from wordkin.analysis.themes.text_sample import TextSample

__all__ = ["THEME_TABLE", "SampleThemes", "TextSample", "Theme", "ThemeList", "assign_themes"]
