"""The functions of `gensim.scripts` that programs import."""
