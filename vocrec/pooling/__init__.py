"""Which points belong together, and how pooled vectors are normalised."""
