title: "Table 3.2: codings compared"
published: "Chen 2013, Table 3.2. VOC 2007, trainval → test, 11-point mAP. Times are on its own hardware."
overrides: [dataset=voc07]
varies: [experiment, coding]
per_class: true
columns:
  VQ (4K): [experiment=ch3_vq]
  LLC (8K): [experiment=ch3_llc]
  MeanVector: [experiment=ch3_meanvector]
  FisherVector: [experiment=ch3_fisher]
  SuperCoding: [experiment=ch3_supercoding]
notes:
  - Our VQ has the χ² kernel. Our VQ and LLC have a pyramid, and the others none.
