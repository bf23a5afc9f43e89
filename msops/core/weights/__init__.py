"""Parameters, and the values that they start from."""
