"""The one model of a file's content, and the one writer that spells it for a chat model."""
