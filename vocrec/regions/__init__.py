"""Adaptable regions (Bilen et al. 2014): a latent window, and a label for each region it makes."""
