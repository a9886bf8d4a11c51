_target_: vocrec.parallel.Workers
