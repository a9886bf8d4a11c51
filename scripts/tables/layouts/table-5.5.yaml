title: "Table 5.5: classification with context on PASCAL VOC 2007"
published: "Chen 2013, Table 5.5. VOC 2007, trainval → test, 11-point mAP."
overrides: [dataset=voc07]
varies: [experiment, task, context, detector]
per_class: true
without_context: Baseline
columns:
  CtxSVM_LSI: [experiment=ch5_lsi]
  CtxSVM_AMM: [experiment=ch5_amm]
quoted: [INRIA_Genetic, SuperVec, INRIA_2009, TagModal]
