"""Holds the `sitecustomize` through which child processes inherit the name `mindspore`."""
