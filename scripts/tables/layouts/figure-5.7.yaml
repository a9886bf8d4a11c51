title: "Figure 5.7: precision and recall after each round of Context-SVM"
published: "Chen 2013, Figure 5.7, on VOC 2010 train → val, has large gains in two rounds and little in the third. We have none of its values."
overrides: [dataset=voc10, dataset.train=train, dataset.test=val, experiment=ch5_lsi]
varies: [task]
groups:
  Classification: [task=classification]
  Detection: [task=detection]
without_context: "0"
sweep: context.rounds=1,2,3
curves: [bicycle, bus, dog, pottedplant]
