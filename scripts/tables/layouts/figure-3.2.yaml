title: "Figure 3.2: the effect of the GMM's size"
published: "Chen 2013, Figure 3.2, has SuperCoding above the other two at every size. We have none of its values."
varies: [experiment, coding]
large: true
groups:
  voc07: [dataset=voc07]
  caltech101: [dataset=caltech101]
rows:
  MeanVector: [experiment=ch3_meanvector]
  FisherVector: [experiment=ch3_fisher]
  SuperCoding: [experiment=ch3_supercoding]
sweep: gmm.size=16,32,64,128,256,512
plot: Gaussians
