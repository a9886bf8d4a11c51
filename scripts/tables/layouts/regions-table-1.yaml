title: "Adaptable regions, Table 1: what each part of the model adds"
published: "Bilen et al. 2014, Table 1 and section 5. VOC 2007, trainval → test, 11-point mAP."
overrides: [dataset=voc07, classifier=regions]
varies: [experiment, task, classifier, classifier.loc, classifier.mfg, classifier.mbg, classifier.crf,
  classifier.init]
per_class: true
columns:
  (1) pyramid: [classifier.loc=false, classifier.mfg=false, classifier.mbg=false, classifier.crf=false]
  (2) LOC: [classifier.mfg=false, classifier.mbg=false, classifier.crf=false]
  (3) +MFG: [classifier.mbg=false, classifier.crf=false]
  (4) +MBG: [classifier.crf=false]
  (5) no LOC: [classifier.loc=false]
  (6) +CRF: []
  (6) fixed start: [classifier.init=fixed]
  (6) from boxes: [classifier.init=boxes]
notes:
  - (6) starts from exemplar LDA. Only the last column reads the training images' boxes.
