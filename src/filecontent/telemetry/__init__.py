"""What the library tells of its work: the log, spans and progress, without payloads."""
