"""One step of an optimizer for one weight, in place."""
