"""Object recognition experiments with dense features and Fisher vectors."""
