_target_: vocrec.stages.side_objects.ExportedDetector
file: null  # from `vocrec export task=detection`, trained on other images
label: null  # its class whose map serves all of ours; null gives each its own
power: 0.35  # of the probabilities
