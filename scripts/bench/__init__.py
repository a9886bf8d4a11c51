"""`make bench`: each kernel and the whole pipeline, beside its peers."""
