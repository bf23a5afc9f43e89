"""Computing with few bits, and training for that."""
