"""The version of wordkin, which every model records."""

VERSION = "0.3.0"
