_target_: vocrec.stages.train_kernel.Gaussian
width: 1.0  # in mean squared distances between training images
pipeline: {}  # changes to the top-level pipeline, for the classifier alone
