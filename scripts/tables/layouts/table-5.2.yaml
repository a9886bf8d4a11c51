title: "Table 5.2: ways of using context"
published: "Chen 2013, Table 5.2. VOC 2010, trainval → test, area mAP."
overrides: [dataset=voc10, dataset.train=train, dataset.test=val]
varies: [experiment, task, context, detector]
per_class: true
submits: true
groups:
  Classification: [task=classification]
  Detection: [task=detection]
without_context: Baseline
columns:
  MKL: [experiment=ch5_mkl]
  Fuse: [experiment=ch5_fuse]
  CtxSVM_LSI: [experiment=ch5_lsi]
  CtxSVM_AMM: [experiment=ch5_amm]
notes:
  - Context-SVM has three rounds, and its rivals one. Our Fuse learns how far each confidence counts.
