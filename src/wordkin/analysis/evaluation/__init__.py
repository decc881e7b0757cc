"""Evaluate word vectors: benchmark scores, health metrics, stability and comparison of models."""
