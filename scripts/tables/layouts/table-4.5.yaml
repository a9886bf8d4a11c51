title: "Table 4.5: hierarchical matching with context on PASCAL VOC 2010"
published: "Chen 2013, Table 4.5. VOC 2010, trainval → test, area mAP."
overrides: [dataset=voc10, dataset.train=train, dataset.test=val]
varies: [experiment, task, context, detector, pooling, side]
per_class: true
submits: true
columns:
  ContextSVM: [experiment=ch5_lsi]
  GHM ObjHierarchy: [experiment=ch4_context]
only:
  side: [GHM ObjHierarchy]
other_means:
  mean without context: map_no_context
quoted: [NLPR, NEC]
notes:
  - The thesis does not list the features of its "heavy" setting. Ours are those of Table 5.1 and of Table 4.4, each with that table's weights of the cells.
