title: "Table 6.3: detection on PASCAL VOC"
published: "Chen 2013, Table 6.3. VOC 2007, trainval → test, 11-point mAP."
overrides: [dataset=voc07]
varies: [experiment, task, detector]
per_class: true
columns:
  ESS: [experiment=ch6_ess]
  EMAS: [experiment=ch6_emas]
  EMAS rescored: [task=detection, detector=emas_rescored]
  Part model: [task=detection, detector=dpm]
quoted: [UOCTTI 2007]
uncoded: [Part model]
other_means:
  mean without context: map_no_context
  mean by the raw sum: map_raw_sum
  mean of area AP: map_area
notes:
  - ESS and EMAS give one window for each class in an image. The published ESS is MPI's entry, on SURF; ours has SIFT and no context.
  - Our part model has three mirrored components, as its authors' release 5 does. The published one has two symmetric ones.
  - The rescored EMAS is not in the thesis.
