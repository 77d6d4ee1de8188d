"""Makes the GGUF file of SmolLM3-3B at Q4_0, since Ollama cannot import that architecture itself.

    python benchmarks/smollm3.py FOLDER    downloads 6 GB there, and writes FOLDER/smollm3.gguf

It needs gguf, huggingface_hub, ml_dtypes and safetensors. table_questions.py has the other steps.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  It teaches NumPy the type of the weights, bfloat16.
from huggingface_hub import snapshot_download
from safetensors import safe_open


def describe(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_eos_token_id(config["eos_token_id"])


def add_tokenizer(writer, tokenizer):
    vocabulary, added, kinds = (
        tokenizer["model"]["vocab"],
        tokenizer["added_tokens"],
        gguf.TokenType,
    )
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get) + [t["content"] for t in added])
    writer.add_token_types(
        [kinds.NORMAL] * len(vocabulary)
        + [kinds.CONTROL if token["special"] else kinds.USER_DEFINED for token in added]
    )
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_add_bos_token(False)


def add_weights(writer, config, path):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    types = gguf.GGMLQuantizationType
    with safe_open(path, "numpy") as file:
        for name in file.keys():  # noqa: SIM118
            weights, layer = file.get_tensor(name).astype("float32"), name.split(".")[-2]
            if layer in heads:  # llama.cpp rotates neighbours, where transformers rotates halves
                halves = weights.reshape(heads[layer], 2, -1, weights.shape[1])
                weights = halves.swapaxes(1, 2).reshape(weights.shape)
            kind = types.Q8_0 if layer == "embed_tokens" else types.Q4_0
            kind = types.F32 if weights.ndim == 1 else kind
            stored = gguf.quantize(weights, kind)
            writer.add_tensor(names.get_name(name, [".weight"]), stored, raw_dtype=kind)


def main(folder):
    model = Path(folder, "SmolLM3-3B")
    files = ["*.json", "*.safetensors"]
    snapshot_download("HuggingFaceTB/SmolLM3-3B", allow_patterns=files, local_dir=model)
    config = json.loads((model / "config.json").read_bytes())
    writer = gguf.GGUFWriter(Path(folder, "smollm3.gguf"), "smollm3")
    describe(writer, config)
    add_tokenizer(writer, json.loads((model / "tokenizer.json").read_bytes()))
    for path in sorted(model.glob("*.safetensors")):
        add_weights(writer, config, path)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
