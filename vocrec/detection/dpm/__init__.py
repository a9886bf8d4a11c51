"""The deformable part model of Felzenszwalb, Girshick, McAllester and Ramanan (2010)."""
