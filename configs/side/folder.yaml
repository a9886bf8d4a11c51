_target_: vocrec.stages.side_folder.Folder
root: null  # a folder with a mask or heat map for each image, of that image's name
per_class: false  # true if it has a subfolder of those for each class
