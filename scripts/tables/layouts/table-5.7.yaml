title: "Table 5.7: both tasks with context on SUN09"
published: "Chen 2013, Table 5.7. SUN09, train → test, mAP of 107 classes."
overrides: [dataset=sun09, detector=emas]
varies: [experiment, task, context, detector]
groups:
  Classification: [task=classification]
  Detection: [task=detection]
without_context: Baseline
columns:
  CtxSVM_LSI: [experiment=ch5_lsi]
  CtxSVM_AMM: [experiment=ch5_amm]
quoted: [Baseline_DPM, TreeContext, TreeContext+loc+gist, DPMContext]
