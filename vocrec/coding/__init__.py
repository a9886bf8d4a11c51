"""Vocabularies, the codes of points, and the vectors made from them."""
