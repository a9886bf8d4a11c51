_target_: vocrec.features.dinov2.Dinov2
model: facebook/dinov2-small  # a name on the Hugging Face hub, or a folder
revision: null  # a branch, tag or commit on the hub
side: 448  # the image's longer side, as the network sees it
device: auto  # a GPU if there is one; or cpu, cuda:1, mps
