title: "Table 6.1: the time that EMAS takes for all classes of an image"
published: "Chen 2013, Table 6.1. SUN09, 107 classes, one core of a 2.67 GHz Xeon."
overrides: [dataset=sun09]
varies: [experiment, task, detector]
measures: [time]
rows:
  Total: []
columns:
  EMAS: [experiment=ch6_emas]
steps:
  Features: [descriptors]
  Encoding: [projections, codes, scenes]
  Confidence maps: [maps]
  Search: [boxes]
  Context: [vectors]
notes:
  - Our search includes the normalised score of each window. Our context is the image's own vector; its product with the classifiers' weights is done for many images at once, and is left out.
