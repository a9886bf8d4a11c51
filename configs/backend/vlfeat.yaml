sift: vocrec.vlfeat.VlfeatSift
gmm: vocrec.vlfeat.VlfeatEm
fisher: vocrec.vlfeat.VlfeatFisher
