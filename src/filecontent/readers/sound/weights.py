"""Whisper's safetensors as a CTranslate2 model. That library's own converter needs PyTorch."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import safe_open
from tokenizers import Tokenizer


def convert(original: Path, converted: Path, quantization: str = "int8") -> None:
    config = json.loads((original / "config.json").read_bytes())
    generation = json.loads((original / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _Weights(original / "model.safetensors").fill(spec)
    spec.register_vocabulary(_vocabulary(original, config["vocab_size"]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.validate()
    spec.optimize(quantization=quantization)
    spec.save(str(converted))
    shutil.copyfile(original / "tokenizer.json", converted / "tokenizer.json")


def _vocabulary(folder: Path, size: int) -> list[str]:
    numbers = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    return tokens + [f"<|{tick * 0.02:.2f}|>" for tick in range(size - len(tokens))]


class _Weights:
    def __init__(self, file: Path) -> None:
        self._file = file

    def fill(self, spec: Any) -> None:
        self._affine(spec.encoder.conv1, "encoder.conv1")
        self._affine(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = self._tensor("decoder.embed_tokens.weight")
        spec.decoder.projection.weight = spec.decoder.embeddings.weight
        for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            stack.position_encodings.encodings = self._tensor(f"{side}.embed_positions.weight")
            self._norm(stack.layer_norm, f"{side}.layer_norm")
            for number, layer in enumerate(stack.layer):
                name = f"{side}.layers.{number}"
                self._attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
                if side == "decoder":
                    self._attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
                self._affine(layer.ffn.linear_0, f"{name}.fc1")
                self._affine(layer.ffn.linear_1, f"{name}.fc2")
                self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

    def _attention(self, spec: Any, name: str, fused: list[str]) -> None:
        for linear, letters in zip(spec.linear, fused, strict=False):
            weights = [self._tensor(f"{name}.{letter}_proj.weight") for letter in letters]
            no_bias = np.zeros(len(weights[0]), weights[0].dtype)  # keys have none
            linear.weight = np.concatenate(weights)
            linear.bias = np.concatenate(
                [no_bias if x == "k" else self._tensor(f"{name}.{x}_proj.bias") for x in letters]
            )
        self._affine(spec.linear[-1], f"{name}.out_proj")
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _affine(self, spec: Any, name: str) -> None:
        spec.weight, spec.bias = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _tensor(self, name: str) -> Any:
        # The file is mapped while it is open, so keeping it open would double the memory.
        with safe_open(self._file, framework="numpy") as tensors:
            return tensors.get_tensor(f"model.{name}")
