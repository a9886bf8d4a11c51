"""Classifiers on pooled vectors."""
