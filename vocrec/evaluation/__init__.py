"""The PASCAL VOC devkit's metrics and result files."""
