sift: vocrec.features.sift.DenseSift
gmm: vocrec.coding.em.Em
fisher: vocrec.coding.fisher.Fisher
