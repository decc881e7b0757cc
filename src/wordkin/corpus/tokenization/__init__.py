"""Conversion of text to tokens. A model stores its tokenizer, so that queries are split as its corpus was."""
