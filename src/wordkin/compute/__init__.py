"""Infrastructure for numerical work: JIT compilation, SIMD types, random bits, thread pools and process groups."""
