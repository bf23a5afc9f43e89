"""The global seed, and the generators behind weights, operators and transforms."""
