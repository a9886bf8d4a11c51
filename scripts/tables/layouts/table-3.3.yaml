title: "Table 3.3: codings and features, by training images a class"
published: "Chen 2013, Table 3.3. SUN397's ten partitions, 50 test images a class, accuracy."
overrides: [dataset=sun397]
varies: [experiment, coding, features]
large: true
groups:
  dSIFT: [features=sift]
  dSIFT+CM: [features=sift_color]
rows:
  FisherVector: [experiment=ch3_fisher]
  SuperCoding: [experiment=ch3_supercoding]
  MeanVector: [experiment=ch3_meanvector]
  FV+SC: [experiment=ch3_fisher_supercoding]
sweep: dataset.train_per_class=5,10,20,50
notes:
  - MultiFea and Context+Semantic are other authors' systems, which the thesis quotes.
