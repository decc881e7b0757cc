"""Vectors for frequent phrases, which are learned from their contexts after the words have been trained."""
