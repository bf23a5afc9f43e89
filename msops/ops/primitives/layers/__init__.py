"""The other steps of a network: activations, normalisation and recurrence."""
