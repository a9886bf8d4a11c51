title: "Table 5.6: both tasks with context on PASCAL VOC 2010"
published: "Chen 2013, Table 5.6. VOC 2010, trainval → test, area mAP."
overrides: [dataset=voc10, dataset.train=train, dataset.test=val]
varies: [experiment, task, context, detector]
per_class: true
submits: true
groups:
  Classification: [task=classification]
  Detection: [task=detection]
without_context: Baseline
columns:
  CtxSVM_LSI: [experiment=ch5_lsi]
  CtxSVM_AMM: [experiment=ch5_amm]
quoted: [NLPR, NEC, NUS, MITUCLA, UVA]
notes:
  - The thesis's classifier here is that of its entry to the challenge, which it does not describe. Ours is that of Table 5.1.
