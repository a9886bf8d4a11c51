"""Readers of labelled images, one a format."""
