_target_: vocrec.datasets.voc.PascalVoc
root: ${oc.env:VOCREC_DATA,data}/VOCdevkit/VOC2007
edition: VOC2007
train: trainval
test: test
ap: 11point
