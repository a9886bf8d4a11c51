"""Detectors, and what they share: windows, their training, suppression and context."""
