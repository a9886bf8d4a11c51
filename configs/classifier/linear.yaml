_target_: vocrec.stages.train.Linear
pipeline: {}  # changes to the top-level pipeline, for the classifier alone
