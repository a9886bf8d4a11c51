_target_: vocrec.coding.clusters.Kmeans
size: 256
iterations: 20
