title: "Adaptable regions, Table 2: beside related methods"
published: "Bilen et al. 2014, Table 2. VOC 2007, trainval → test, 11-point mAP."
overrides: [dataset=voc07]
varies: [experiment, task, classifier, coding, pooling]
per_class: true
columns:
  (6) +CRF: [classifier=regions]
quoted: [LLC (25k), OCP]
notes:
  - LLC (25k) has 25,000 words, an eight-cell pyramid and an approximate χ² kernel. OCP is object-centric pooling of DHOG.
