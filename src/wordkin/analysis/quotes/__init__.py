"""Example sentences from a corpus, with e-mail addresses and phone numbers redacted."""

lazy from wordkin.analysis.quotes.excerpts import SUFFICIENT_NEIGHBOR_COUNT, ExcerptStore
lazy from wordkin.analysis.quotes.extraction import Quote
lazy from wordkin.analysis.quotes.selection import select_distinct_quotes
lazy from wordkin.analysis.quotes.store import QuoteStore

__all__ = ["SUFFICIENT_NEIGHBOR_COUNT", "ExcerptStore", "Quote", "QuoteStore", "select_distinct_quotes"]
