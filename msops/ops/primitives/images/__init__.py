"""Resampling images, and the boxes of detection."""
