"""Values, the one call path and the tape. Nothing here knows a particular operator."""
