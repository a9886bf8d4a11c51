_target_: vocrec.coding.vlad.Vlad
min_posterior: 0.01
