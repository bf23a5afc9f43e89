"""MindRecord. A data set is one or more shards; each is a JSON header and pages of rows, with an SQLite index."""
