"""The library's one logger. It gets names, sizes and codes: no content, and no server's words."""

import logging

log = logging.getLogger("filecontent")
