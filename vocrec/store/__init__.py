"""The graph's nodes, their keys, and the artifacts that hold their values."""
