"""Operators that act on the run, and compute little: assignments, queues, flags and messages between ranks."""
