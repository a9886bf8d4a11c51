"""Reproduces the papers' tables and figures: `make table-3.2`."""
