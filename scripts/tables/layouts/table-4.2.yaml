title: "Table 4.2: hierarchical matching on Caltech-UCSD Birds 200"
published: "Chen 2013, Table 4.2. The 2010 edition, accuracy. The thesis states 20 training images a class."
overrides: [dataset=cub200_2010, features=sift_color]
varies: [experiment, coding, pooling, side]
rows:
  BoW baseline: [experiment=ch4_bow]
  FVSPM: [experiment=ch4_spm, "pooling.grids=[1x1,2x2,4x4]"]
  GHM Saliency: [experiment=ch4_saliency]
  GHM Object: [experiment=ch4_object, side=model, side.file=voc-detector.h5, side.label=bird]
baseline: FVSPM
only:
  side: [GHM Object]
columns:
  Accuracy: []
notes:
  - "GHM Object needs a detector of birds, in side.file. The thesis's is from VOC 2010: vocrec export dataset=voc10 task=detection detector=dpm model=voc-detector.h5"
  - The named systems are other authors', which the thesis quotes.
