title: "Table 4.4: hierarchical matching on PASCAL VOC"
published: "Chen 2013, Table 4.4. VOC 2007, trainval → test, 11-point mAP."
overrides: [dataset=voc07]
varies: [experiment, coding, pooling, side]
per_class: true
columns:
  FVSPM: [experiment=ch4_spm]
  GHM Object: [experiment=ch4_object]
  GHM ObjHierarchy: [experiment=ch4_obj_hierarchy]
only:
  side: [GHM Object, GHM ObjHierarchy]
  detector: [GHM Object, GHM ObjHierarchy]
quoted: [INRIA, LLC, FisherVec]
notes:
  - The thesis's part model also has LBP, which detector.lbp=true adds to ours.
