"""One module a stage: settings and artifacts in, an artifact out."""
