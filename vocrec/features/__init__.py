"""From an image to points: positions with descriptors."""
