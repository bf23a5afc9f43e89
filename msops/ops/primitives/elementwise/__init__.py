"""Operators that treat each element alone: arithmetic, comparisons and mathematical functions."""
