title: "Table 7.2: the whole system in the PASCAL VOC challenges"
published: "Chen 2013, Table 7.2. Trainval → test; 11-point mAP for 2007, and area mAP after."
varies: [experiment, task, context, detector]
per_class: true
submits: true
groups:
  voc07: [dataset=voc07]
  voc10: [dataset=voc10, dataset.train=train, dataset.test=val]
  voc11: [dataset=voc11, dataset.train=train, dataset.test=val]
columns:
  Whole system: [experiment=best]
other_means:
  mean without context: map_no_context
quoted: [Best other]
notes:
  - The thesis's figures for 2010 and 2011 are its entries to the challenges, which it does not describe.
