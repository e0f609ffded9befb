//! A Kubernetes API server's version machinery.
