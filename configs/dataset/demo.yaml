_target_: vocrec.datasets.demo.Demo
root: null  # written to the workdir
train: trainval
test: test
ap: 11point
images: 400
seed: 0
