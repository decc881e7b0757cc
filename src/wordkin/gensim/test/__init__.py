"""The helpers of `gensim.test` that tutorials import."""
