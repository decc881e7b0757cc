"""Conversion of a source to an `EncodedCorpus`: a vocabulary, and the text as a sequence of word ids.

`readers` turns a source into blocks of text, `tokenization` defines what a word is, `encoder` maps the words to ids,
and `vocabulary` selects the words to keep. `loader.read_corpus` runs these steps in one pass over the source.
"""
