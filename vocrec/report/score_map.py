"""A picture of where an image speaks for a class, and where against it."""

import numpy as np
from PIL import Image

from vocrec.arrays import ByteArray, FloatArray

FOR, AGAINST = (255, 40, 0), (0, 90, 255)
#: The opacity of a score that is as strong as this share of them.
TINT, STRONG = 0.8, 0.95
#: As a share of the longer side.
BLUR = 0.02


def with_scores(pixels: ByteArray, scores: FloatArray) -> Image.Image:
    """`scores` has one for each tile. It is blurred, since many tiles may hold no point."""
    from scipy.ndimage import gaussian_filter  # only reports need it

    smooth = gaussian_filter(scores, BLUR * max(scores.shape))
    strengths = np.minimum(abs(smooth) / (np.quantile(abs(smooth), STRONG) or 1), 1)
    colours = np.where(smooth[..., None] > 0, FOR, AGAINST)
    layer = Image.fromarray(np.dstack([colours, 255 * TINT * strengths]).astype(np.uint8))
    photo = Image.fromarray(pixels).convert("L").convert("RGBA")
    return Image.alpha_composite(photo, layer.resize(photo.size)).convert("RGB")
