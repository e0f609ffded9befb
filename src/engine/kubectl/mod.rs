//! A client: it sees requests and responses, and nothing else.
