"""Mail: its headers, its body with the pictures in it, and its attachments as files."""
