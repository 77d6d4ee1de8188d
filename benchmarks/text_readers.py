"""Each library's way from a path to its text, without OCR, speech or a cache."""

import asyncio


def text_reader(library, *, markdown=False):
    if library == "filecontent":
        from filecontent import FileContent, to_text
        from filecontent.convert import reading

        reading.can_hear = lambda: False  # as without the speech extra
        return lambda path: to_text(FileContent.from_file_path(path), ocr=False)
    if library == "markitdown":
        from markitdown import MarkItDown

        converter = MarkItDown()
        return lambda path: converter.convert(path).markdown
    if library == "liteparse":
        from liteparse import LiteParse

        parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
        return lambda path: parser.parse(str(path)).text
    if library == "pymupdf4llm":
        import pymupdf4llm

        return lambda path: pymupdf4llm.to_markdown(str(path), use_ocr=False)
    import xberg

    form = {"output_format": "markdown"} if markdown else {}
    config = xberg.ExtractionConfig(use_cache=False, disable_ocr=True, **form)
    run = asyncio.new_event_loop().run_until_complete

    async def extract(path):
        found = await xberg.extract(xberg.ExtractInput(kind="uri", uri=str(path)), config)
        return found.results[0].content

    return lambda path: run(extract(path))
