"""How far a prediction lies from its label."""
