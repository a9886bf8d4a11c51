title: "Table 5.4: detection with context on PASCAL VOC 2007"
published: "Chen 2013, Table 5.4. VOC 2007, trainval → test, 11-point mAP."
overrides: [dataset=voc07, task=detection]
varies: [experiment, task, context, detector]
per_class: true
without_context: Baseline
columns:
  CtxSVM_LSI: [experiment=ch5_lsi]
  CtxSVM_AMM: [experiment=ch5_amm]
quoted: [MIT_ZL, UCI_ICCV09, INRIA_2009, UoC_04]
notes:
  - The thesis's part model also has LBP, which detector.lbp=true adds to ours.
