"""Analyses of a corpus that use word vectors.

Each feature is a subpackage whose `__init__` lists its interface. The modules at this level are shared by several.
"""
