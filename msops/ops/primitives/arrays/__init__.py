"""Making tensors, and arranging their values."""
