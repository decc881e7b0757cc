"""The training pipeline, the parts that all methods share, and one subpackage per method."""
