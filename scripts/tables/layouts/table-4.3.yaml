title: "Table 4.3: hierarchical matching on Oxford Flowers"
published: "Chen 2013, Table 4.3. The publishers' splits, three for Flowers 17, accuracy."
overrides: [features=sift_color]
varies: [experiment, coding, pooling, side]
large: true
groups:
  flowers17: [dataset=flowers17]
  flowers102: [dataset=flowers102]
rows:
  FVSPM: [experiment=ch4_spm, "pooling.grids=[1x1,2x2,4x4]"]
  GHM Saliency: [experiment=ch4_saliency]
  GHM LocSaliency: [experiment=ch4_loc_saliency]
baseline: FVSPM
only:
  side: [GHM Saliency, GHM LocSaliency]
columns:
  Accuracy: []
notes:
  - The named systems are other authors', which the thesis quotes.
  - Our saliency filters are learned from the training images, and the thesis's from other photographs.
