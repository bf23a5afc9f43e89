"""Values, the one call path and the tape. Operators are declared in `ops`, and reached from here by name."""
