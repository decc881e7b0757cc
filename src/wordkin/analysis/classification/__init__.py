"""Text classification: linear models of n-grams and of word vectors, combined and calibrated by cross-validation.

It has no imports, so that `results` can be used without loading scikit-learn.
"""
