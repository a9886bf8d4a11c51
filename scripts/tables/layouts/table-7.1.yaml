title: "Table 7.1: what coding, pooling and context each add"
published: "Chen 2013, Table 7.1. VOC 2007, trainval → test, 11-point mAP."
overrides: [dataset=voc07]
varies: [experiment, task, coding, pooling, side, context, detector]
per_class: true
columns:
  VQ: [experiment=ch3_vq]
  Coding: [experiment=ch3_supercoding]
  Coding+Pooling: [experiment=ch4_obj_hierarchy]
  Coding+Pooling+Context: [experiment=ch5_amm]
gain: Improvement
only:
  side: [Coding+Pooling]
  context: [Coding+Pooling+Context]
  detector: [Coding+Pooling, Coding+Pooling+Context]
notes:
  - The thesis takes the third column from Table 4.4, which has Fisher vectors, and the fourth from Table 5.5, which has bags of words of several features. So do we, with each table's weights of the cells.
