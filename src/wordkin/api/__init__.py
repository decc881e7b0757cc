"""The public functions. Each validates its arguments and delegates to the lower packages."""
