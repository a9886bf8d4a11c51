_target_: vocrec.stages.train_kernel.Intersection
map_order: null  # exact; 1 or more approximates the kernel by a feature map
pipeline: {}  # changes to the top-level pipeline, for the classifier alone
