"""Limits on input, set above what people really bring. Past one, a `LimitError` comes quickly.

They are read at each use, so an application can assign its own: `limits.MAX_PAGES = 50_000`.
A model's own, lower limits are in its `Profile`.
"""

MAX_FILE_BYTES = 512 * 1024**2
"""One file, from any source. No provider's Files API but Gemini's takes more."""

MAX_EXPANDED_BYTES = 512 * 1024**2
"""All that one archive, mail or zipped document unpacks to, nested archives included."""

MAX_MEMBERS = 10_000
"""Files in one archive or mail, nested archives included."""

MAX_NESTING = 8
"""Archives and mails inside one another."""

MAX_PIXELS = 210_000_000
"""One image or frame: a 200-megapixel phone photo passes."""

MAX_PAGES = 20_000
"""Pages of one PDF or TIFF."""

MAX_CELLS = 20_000_000
"""Cells of one workbook."""

MAX_TAGS = 4_000_000
"""Tags of one web page, or of one XML part of a document: some 8,000 pages of Word."""

MAX_RECORDING_SECONDS = 86_400
"""Length of one recording that is transcribed: a day."""

MAX_CHARACTERS = 250_000_000
"""Characters by which one file's text may be longer than the file is in bytes."""

MAX_SECONDS = 120
"""Seconds to convert one file. Each inner file, picture, run of pages or clip adds more."""

MAX_MEMORY_BYTES = 3 * 1024**3
"""Memory of one worker process."""

MAX_QUERY_SECONDS = 20
"""Seconds for one SQL query, once its files have been read. An MCP client waits for 60."""

MAX_QUERY_MEMORY_BYTES = 2 * 1024**3
"""Memory of the worker that runs a query, with the tables that it holds."""

MAX_QUERY_ROWS = 2_000_000
"""Rows that one query gives a program. A model is shown those that fit, and the full count."""

MAX_WORKERS: int | None = None
"""Worker processes. With None, `FILECONTENT_MAX_WORKERS` or else the number of cores decides."""

MAX_CACHE_BYTES = 2 * 1024**3
"""All that the cache holds, if one is named. What was used longest ago makes room."""

MAX_REDIRECTS = 10
"""Redirects in one download."""
