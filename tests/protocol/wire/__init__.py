"""A client written from docs/protocol.md and the schemas alone. It shares no code with libthrong."""
