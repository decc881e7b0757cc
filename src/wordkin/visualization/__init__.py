"""Projections of word vectors, Matplotlib plots, and self-contained HTML pages."""
