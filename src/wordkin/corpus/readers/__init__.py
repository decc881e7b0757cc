"""Readers that convert files, archives, tables, JSON and data frames into a stream of documents.

`paths` resolves a source to files, and `contents` detects the format of each file and calls its reader. A reader
yields either chunks of plain text or a `Table` of records, in which `documents` finds the text column. `iterables` and
`sequences` read in-memory sources. `reader` is the entry point.
"""
