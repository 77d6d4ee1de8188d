"""Writing down up to 30 seconds of speech, with Whisper on CTranslate2."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from ...data.payload import Payload
from ...document.losses import Loss
from ...document.places import Place, clock
from ...errors import UnsupportedFileError, shown
from .decoding import RATE, Samples, Sound
from .sides import alone
from .values import Heard, Stretch, Voice

_WINDOW_SAMPLES = 30 * RATE
_TICK_SECONDS = 0.02
_MOST_TOKENS = 448
# OpenAI's thresholds.
_LOOPING_COMPRESSION, _POOR_LOG_PROBABILITY, _LIKELY_SILENCE = 2.4, -1.0, 0.6
_SURE_SILENCE = 0.8  # for music, Whisper can be confident of a "Thanks for watching"
_SURE_OF_LANGUAGE = 0.7
_SEARCHES: tuple[dict[str, Any], ...] = (
    {"beam_size": 1},
    {"beam_size": 5, "repetition_penalty": 1.2},
)
_UNHEARD_SECONDS = 1.5


def hear(
    payload: Payload, voices: Sequence[Voice], language: str | None, model: Path, threads: int
) -> Heard:
    """What is said in `voices`, which lie within 30 seconds and are of one side."""
    whisper = _loaded(model, threads)
    start, end = voices[0].start, voices[-1].end
    sound, side = Sound(payload, start, end), voices[0].side
    samples = alone(sound.stereo(), side) if side else sound.samples()
    encoded = whisper.encode(samples)
    language, is_sure = (language, True) if language else whisper.language_of(encoded)
    sections: list[tuple[float, str]] = []
    lost, at = [], start
    while True:
        phrases = whisper.phrases(encoded, language)
        if phrases is None:
            what = f"speech from {clock(at)} to {clock(end)}, which could not be made out"
            lost.append(Loss("characters", what, Place(seconds=at)))
            break
        sections += [(_onset(at + time.start, voices), text) for time, text in phrases]
        # Whisper may stop at a pause, before the end of what it was given.
        reached = at + phrases[-1][0].end if phrases else end
        left = sum(max(voice.end - max(voice.start, reached), 0) for voice in voices)
        if left < _UNHEARD_SECONDS or reached <= at:
            break
        at = reached
        encoded = whisper.encode(samples[round((at - start) * RATE) :])
    return Heard(tuple(sections), tuple(lost), language, is_sure)


def _onset(time: float, voices: Sequence[Voice]) -> float:
    """Whisper tends to start a phrase where the last one ended, before the pause between them."""
    return next((max(time, voice.start) for voice in voices if time < voice.end - 0.6), time)


class _Whisper:
    def __init__(self, folder: Path, threads: int) -> None:
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=threads
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        self._numbers: dict[str, int] = self._tokenizer.get_vocab()
        self._first_time = self._numbers["<|notimestamps|>"] + 1

    def encode(self, samples: Samples) -> Any:
        padded = np.pad(samples, (0, _WINDOW_SAMPLES))[:_WINDOW_SAMPLES]
        features = np.ascontiguousarray(self._features(padded, padding=0)[None], np.float32)
        return self._model.encode(ctranslate2.StorageView.from_array(features))

    def language_of(self, encoded: Any) -> tuple[str, bool]:
        """The language, and whether that is sure."""
        if not self._model.is_multilingual:
            return "en", True
        token, probability = self._model.detect_language(encoded)[0][0]
        return token.strip("<|>"), probability >= _SURE_OF_LANGUAGE

    def phrases(self, encoded: Any, language: str) -> list[tuple[Stretch, str]] | None:
        """None if all that comes is a guess or a loop."""
        for search in _SEARCHES:
            (result,) = self._model.generate(
                encoded,
                [self._prompt(language)],
                max_length=_MOST_TOKENS,
                return_scores=True,
                return_no_speech_prob=True,
                **search,
            )
            is_poor = result.scores[0] < _POOR_LOG_PROBABILITY
            if result.no_speech_prob > (_LIKELY_SILENCE if is_poor else _SURE_SILENCE):
                return []
            phrases = list(self._split(result.sequences_ids[0]))
            written = " ".join(text for _, text in phrases).encode()
            if not is_poor and len(written) < _LOOPING_COMPRESSION * len(zlib.compress(written)):
                return phrases
        return None

    def _prompt(self, language: str) -> list[int]:
        tokens = ["<|startoftranscript|>"]
        if self._model.is_multilingual:
            tokens += [f"<|{language}|>", "<|transcribe|>"]
        if language != "en" and not (self._model.is_multilingual and tokens[1] in self._numbers):
            raise UnsupportedFileError(f"the speech model has no language {shown(language)}")
        return [self._numbers[token] for token in tokens]

    def _split(self, tokens: list[int]) -> Iterator[tuple[Stretch, str]]:
        """A phrase lies between two times. One that ran out of tokens is left for the next pass."""
        start = 0.0
        words: list[int] = []
        for token in tokens:
            if token < self._first_time:
                words.append(token)
                continue
            time = (token - self._first_time) * _TICK_SECONDS
            if text := self._tokenizer.decode(words).strip():
                yield Stretch(start, time), text
            start, words = time, []
        if text := self._tokenizer.decode(words).strip():
            ran_out = len(tokens) >= _MOST_TOKENS // 2 - 1 and start > 0
            if not ran_out:
                yield Stretch(start, _WINDOW_SAMPLES / RATE), text


_loaded = lru_cache(maxsize=1)(_Whisper)
