"""One measurement of one library, in a process of its own. It prints the figure as JSON.

    python measures.py URL FOLDER MEASURE LIBRARY [ARGUMENT...]

A figure is in milliseconds unless its measure says otherwise.
"""

import asyncio
import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from importlib import import_module
from pathlib import Path

import held_out
import senders
from gauges import cpu_seconds, longest_stall, peak_megabytes, timed
from text_readers import text_reader

URL, FOLDER = sys.argv[1], Path(sys.argv[2])


def check_delivery(work, file_bytes):
    """The server has to have received the files, or the time would mean nothing."""
    urllib.request.urlopen(f"{URL}/count").close()
    work()
    with urllib.request.urlopen(f"{URL}/count") as response:
        assert int(response.read()) >= file_bytes * 4 / 3


def value_types(library):
    return import_module("haystack.dataclasses" if library == "haystack" else "filecontent")


def send(library, name, turns="1"):
    converse, path = getattr(senders, library)(URL), FOLDER / name
    check_delivery(lambda: converse(path, int(turns)), path.stat().st_size * int(turns))
    return timed(lambda: converse(path, int(turns)))


def added_memory(library, name):
    """In megabytes."""
    converse = getattr(senders, library)(URL)
    converse(FOLDER / "100KB.pdf")
    before = peak_megabytes()
    converse(FOLDER / name)
    return peak_megabytes() - before


def cold(library, name):
    command = [sys.executable, senders.__file__, library, URL, FOLDER / name]
    return timed(lambda: subprocess.run(command, check=True), seconds=2)


def importing(library):
    module = "haystack.dataclasses" if library == "haystack" else library
    clocked = f"from {module} import ChatMessage, FileContent; print(time.perf_counter() - start)"
    command = [sys.executable, "-c", f"import time; start = time.perf_counter(); {clocked}"]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(5)) * 1000


def from_file_path(library, name):
    load, path = value_types(library).FileContent.from_file_path, str(FOLDER / name)
    return timed(lambda: load(path))


def validate(library, name):
    build, text = value_types(library).FileContent, senders.encoded(FOLDER / name)
    return timed(lambda: build(text))


def from_url(library, name):
    download = value_types(library).FileContent.from_url
    options = {"allow_private": True} if library == "filecontent" else {}
    return timed(lambda: download(f"{URL}/files/{name}", **options))


def history_of(library, count, name=None):
    types = value_types(library)
    kinds = (types.ChatMessage.from_user, types.ChatMessage.from_assistant)
    history = [kinds[n % 2](f"Turn {n}: {senders.QUESTION * 10}") for n in range(int(count))]
    if name:
        file = types.FileContent.from_file_path(FOLDER / name)
        history[0] = types.ChatMessage.from_user(content_parts=[file, senders.QUESTION])
    return history


def to_dict(library, count, name=None):
    history = history_of(library, count, name)
    return timed(lambda: [message.to_dict() for message in history])


def load_to_dict(library, name):
    return timed(lambda: history_of(library, 1, name)[0].to_dict())


def from_dict(library, count):
    dicts = [message.to_dict() for message in history_of(library, count)]
    reading_for = value_types(library).ChatMessage.from_dict
    return timed(lambda: [reading_for(one) for one in dicts])


def our_client(kind="Client", url=URL):
    options = {"base_url": url, "api_key": "k", "profile": "openai-chat"}
    return getattr(import_module("filecontent"), kind)(f"openai-chat/{senders.MODEL}", **options)


def sdk_completions(kind="OpenAI", url=URL):
    return getattr(import_module("openai"), kind)(base_url=url, api_key="k").chat.completions


def long_history(library, count):
    if library == "filecontent":
        client, history = our_client(), history_of(library, count)
        return timed(lambda: client.chat(history))
    history = [message.to_openai_dict_format() for message in history_of("haystack", count)]
    completions = sdk_completions()
    return timed(lambda: completions.create(model=senders.MODEL, messages=history))


def stream(library, name):
    if library == "filecontent":
        client = our_client(url=f"{URL}/stream")

        def read():
            return list(client.stream(history_of(library, 1, name)))
    else:
        completions = sdk_completions(url=f"{URL}/stream")

        def read():
            messages = [senders.openai_message(FOLDER / name)]
            chunks = completions.create(model=senders.MODEL, messages=messages, stream=True)
            return [text for chunk in chunks if (text := chunk.choices[0].delta.content)]

    assert len(read()) == 500
    return timed(read)


def concurrent_requests(library, name, count):
    """A coroutine function that makes `count` requests at once, each from a file on disk."""
    if library == "filecontent":
        client = our_client("AsyncClient")

        async def one():
            await client.chat(await read(history_of, library, 1, name))
    else:
        completions = sdk_completions("AsyncOpenAI")

        async def one():
            message = await read(senders.openai_message, FOLDER / name)
            await completions.create(model=senders.MODEL, messages=[message])

    async def read(load, *arguments):
        return await asyncio.to_thread(load, *arguments) if int(count) > 1 else load(*arguments)

    async def many():
        await asyncio.gather(*(one() for _ in range(int(count))))

    return many


def send_async(library, name, count):
    many = concurrent_requests(library, name, count)
    with asyncio.Runner() as runner:
        run = runner.get_loop().run_until_complete
        check_delivery(lambda: run(many()), (FOLDER / name).stat().st_size * int(count))
        return timed(lambda: run(many()))


def stall(library, name, count):
    return longest_stall(concurrent_requests(library, name, count))


def stall_converting(library, *names):
    from filecontent import AsyncClient

    client = AsyncClient("openai-chat/m", base_url=URL, profile=small_images())

    async def one(name):
        await client.chat(await asyncio.to_thread(history_of, library, 1, name))

    async def all_at_once():
        await asyncio.gather(*map(one, names))

    return longest_stall(all_at_once)


def small_images():
    from filecontent import Profile

    return Profile.of("compatible").replace(max_image_side=2000)


def text(library, name):
    reading_for = text_reader(library)
    return timed(lambda: reading_for(FOLDER / name))


def filings(library, clock):
    """For a page, by the "cpu" or the "wall" clock."""
    paths = held_out.held_out(held_out.FILINGS)
    cpu, wall = held_out.time_reading(library, paths)
    return (cpu if clock == "cpu" else wall) * 1000 / held_out.page_count(paths)


def splitting(library, name, model, context):
    """What `split` adds to reading the file, in percent."""
    from filecontent import FileContent, Profile, split
    from filecontent.convert import blob_of, reading_for

    profile = Profile.of(model).replace(context_tokens=int(context))

    def share():
        file, start = FileContent.from_file_path(FOLDER / name), time.perf_counter()
        reading_for(blob_of(file))
        reading = time.perf_counter() - start
        assert len(split(file, model, profile=profile)) > 1
        return 100 * ((time.perf_counter() - start) / reading - 1)

    return statistics.median(share() for _ in range(3))


def corpus_texts(library):
    """A function that gives each document's text; an empty one where the library fails."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import corpus

    reading_for = text_reader(library)
    entries = [e for e in corpus.ENTRIES if e["phrases"] and "password password" not in e["notes"]]

    def attempt(entry):
        try:
            return reading_for(corpus.FOLDER / entry["file"])
        except Exception:
            return ""

    return lambda: [(entry, attempt(entry)) for entry in entries], corpus.missing_phrases


def corpus_cpu(library):
    return timed(corpus_texts(library)[0], cpu_seconds, seconds=3)


def corpus_phrases_missed(library):
    """A count."""
    texts, missing = corpus_texts(library)
    return sum(len(missing(entry, found)) for entry, found in texts())


def fit(library, turn, *names):
    """`prepare` for a model with vision and no documents, in the "first" or a "later" turn."""
    from filecontent import prepare

    def load():
        return [message for name in names for message in history_of(library, 1, name)]

    def take_turn():
        prepare(load() if turn == "first" else history, "openai-chat/m", profile=profile)

    history, profile = load(), small_images()
    if turn == "later":
        take_turn()  # or a slow first turn would be the one run that is timed
    return timed(take_turn)


def many_images(library, count):
    from filecontent import prepare

    def load():
        return [message for _ in range(int(count)) for message in history_of(library, 1, "5MP.jpg")]

    return timed(lambda: prepare(load(), "anthropic/claude-sonnet-5-6"))


def body(library, model, form, name):
    from filecontent import prepare

    forms = {
        "streamed": lambda r: sum(map(len, r._fitted.body.slices())),
        "json": lambda r: r.json(),
        "sdk": lambda r: r.sdk_kwargs(),
    }
    history = history_of(library, 1, name)
    return timed(lambda: forms[form](prepare(history, model)), seconds=0.2)


def saved(library, action, name):
    """Saving turn 50, or loading all 50."""
    history = history_of(library, 100, name)
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        path = Path(folder, "saved")
        if library == "filecontent":
            store = import_module(library).Store(path)
            actions = {"save": lambda: store.save("a", history), "load": lambda: store.load("a")}
        else:
            reading_for = value_types(library).ChatMessage.from_dict
            actions = {
                "save": lambda: path.write_text(json.dumps([m.to_dict() for m in history])),
                "load": lambda: [reading_for(one) for one in json.loads(path.read_text())],
            }

        def save_new_turn():
            history[-1] = value_types(library).ChatMessage.from_assistant(str(time.time()))
            actions["save"]()

        save_new_turn()
        return timed(save_new_turn if action == "save" else actions["load"])


def command(library, *arguments):
    line = [sys.executable, "-m", library, *arguments]
    if library == "filecontent" and arguments[0] == "ask":
        line += ["-m", "openai-chat/m", "--profile", "openai-chat", "--base-url", f"{URL}/stream"]
    if library == "markitdown":
        line = [word for word in line if word != "text"]
    return timed(lambda: subprocess.run(line, check=True, cwd=FOLDER, stdout=subprocess.DEVNULL))


def text_memory(library, name):
    """The peak of the process and its workers, in megabytes."""
    text_reader(library)(FOLDER / name)
    return peak_megabytes()


def photo_memory(library, name, model):
    """The same, for fitting a photo to a model."""
    import_module(library).prepare(history_of(library, 1, name), model)
    return peak_megabytes()


def batch_memory(library, count):
    """The peak of the process and its workers, in megabytes."""
    from filecontent.batch import run_batch

    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        for n in range(int(count)):
            distinct = (FOLDER / "100KB.pdf").read_bytes() + b"\n%%%d\n" % n
            Path(folder, f"{n}.pdf").write_bytes(distinct)
        tally = run_batch(our_client(), [folder], senders.QUESTION, f"{folder}/results.jsonl")
    assert tally.answered == int(count)
    return peak_megabytes()


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[3]](*sys.argv[4:])))
