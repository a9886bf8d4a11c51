"""Context-SVM and its rivals, and the rounds in which two tasks help each other."""
