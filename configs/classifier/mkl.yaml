_target_: vocrec.stages.train_mkl.Mkl
p: 2.0  # of the weights' norm: 1 chooses a few cells, and a large one weighs all alike
iterations: 20
pipeline: {}  # changes to the top-level pipeline, for the classifier alone
