"""Word vectors and their queries, text embedding, and file formats. Nothing here depends on training."""
