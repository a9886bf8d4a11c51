title: "Table 3.4: product quantisation"
published: "Chen 2013, Table 3.4. VOC 2007, trainval → test, 11-point mAP."
overrides: [dataset=voc07]
varies: [experiment, coding, compression]
measures: [score, time, size]
rows:
  Baseline: [compression=none]
  Compressed (32x): [compression=pq]
baseline: Baseline
columns:
  FisherVector: [experiment=ch3_fisher]
  SuperCoding: [experiment=ch3_supercoding]
notes:
  - The 32x is against float32. Our baseline is stored as float16, and so is only 16 times as large.
