"""Operators that work along whole axes: sums, norms, statistics and sorting."""
