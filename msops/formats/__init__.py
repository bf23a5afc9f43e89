"""File formats: bytes on one side, arrays on the other."""
