"""A Kubernetes node and its API servers, in private namespaces that end with the test."""
