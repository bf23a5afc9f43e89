"""Tensors that store only their nonzero values."""
