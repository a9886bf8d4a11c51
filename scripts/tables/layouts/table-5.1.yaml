title: "Table 5.1: one round of Context-SVM"
published: "Chen 2013, Table 5.1. VOC 2010, train → val, area mAP."
overrides: [dataset=voc10, dataset.train=train, dataset.test=val, context.rounds=1]
varies: [experiment, task, context, context.rounds, detector]
per_class: true
groups:
  Classification: [task=classification]
  Detection: [task=detection]
without_context: Baseline
columns:
  CtxSVM_LSI: [experiment=ch5_lsi]
  CtxSVM_AMM: [experiment=ch5_amm]
notes:
  - The thesis's part model also has LBP, which detector.lbp=true adds to ours.
