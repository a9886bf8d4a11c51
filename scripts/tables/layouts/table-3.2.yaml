title: "Table 3.2: codings compared"
published: "Chen 2013, Table 3.2. VOC 2007, trainval → test, 11-point mAP. Times are on its own hardware."
overrides: [dataset=voc07]
varies: [experiment, coding]
per_class: true
columns:
  VQ: [experiment=ch3_vq]
  LLC: [experiment=ch3_llc]
  MeanVector: [experiment=ch3_meanvector]
  FisherVector: [experiment=ch3_fisher]
  SuperCoding: [experiment=ch3_supercoding]
notes:
  - Unless overridden, VQ has 4,000 words and the χ² kernel, and LLC 8,192 words. Ours have a pyramid for these two, and none for the others.
