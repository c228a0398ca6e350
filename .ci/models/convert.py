"""Download a model from Hugging Face and write it as a 16-bit GGUF file for llama.cpp.

Usage: convert.py REPOSITORY OUT.gguf

It knows two families: Llama chat models with SmolLM's tokenizer, and BERT
embedders with a unigram tokenizer and mean pooling.
"""

import base64
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  Teaches numpy to read bfloat16.
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open

Json = dict[str, Any]
Tensor = NDArray[np.float32]


def read_json(repository: str, name: str) -> Json:
    parsed: Json = json.loads(Path(hf_hub_download(repository, name)).read_text(encoding="utf-8"))
    return parsed


def tensors(repository: str, arch: gguf.MODEL_ARCH, layers: int) -> Iterator[tuple[str, Tensor]]:
    """Yield the weights that inference uses, under llama.cpp's names."""
    names = gguf.get_tensor_name_map(arch, layers)
    with safe_open(hf_hub_download(repository, "model.safetensors"), "np") as weights:
        for key in weights.keys():
            if key.startswith("pooler.") or key.endswith("position_ids"):
                continue
            name = names.get_name(key, try_suffixes=(".weight", ".bias"))
            if name is None:
                sys.exit(f"{repository}: unknown tensor {key}")
            yield name, weights.get_tensor(key).astype(np.float32)


def add_tensor(out: gguf.GGUFWriter, name: str, tensor: Tensor) -> None:
    exact = tensor.ndim == 1 or name.startswith(("position_embd", "token_types"))
    out.add_tensor(name, tensor if exact else tensor.astype(np.float16))


def add_shape(out: gguf.GGUFWriter, config: Json) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])


def add_vocabulary(out: gguf.GGUFWriter, tokens: list[str], tokenizer: Json) -> None:
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(tokens))])


def interleave(weight: Tensor, heads: int) -> Tensor:
    """Reorder rows for llama.cpp, which rotates neighbouring pairs and not the two halves of a head."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def convert_llama(out: gguf.GGUFWriter, repository: str, config: Json, tokenizer: Json) -> None:
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    vocab = tokenizer["model"]["vocab"]
    add_vocabulary(out, sorted(vocab, key=vocab.get), tokenizer)
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(read_json(repository, "tokenizer_config.json")["chat_template"])
    for name, tensor in tensors(repository, gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]):
        if ".attn_q." in name:
            tensor = interleave(tensor, config["num_attention_heads"])
        elif ".attn_k." in name:
            tensor = interleave(tensor, config["num_key_value_heads"])
        add_tensor(out, name, tensor)


def convert_bert(out: gguf.GGUFWriter, repository: str, config: Json, tokenizer: Json) -> None:
    out.add_layer_norm_eps(config["layer_norm_eps"])
    out.add_causal_attention(False)
    out.add_pooling_type(gguf.PoolingType.MEAN)
    out.add_token_type_count(config["type_vocab_size"])
    out.add_tokenizer_model("t5")
    pieces = [piece for piece, _ in tokenizer["model"]["vocab"]]
    add_vocabulary(out, pieces, tokenizer)
    out.add_token_scores([score for _, score in tokenizer["model"]["vocab"]])
    out.add_precompiled_charsmap(base64.b64decode(tokenizer["normalizer"]["precompiled_charsmap"]))
    out.add_add_space_prefix(True)
    out.add_remove_extra_whitespaces(True)
    out.add_bos_token_id(pieces.index("<s>"))
    out.add_eos_token_id(pieces.index("</s>"))
    out.add_unk_token_id(pieces.index("<unk>"))
    out.add_pad_token_id(pieces.index("<pad>"))
    out.add_add_bos_token(True)
    out.add_add_eos_token(True)
    for name, tensor in tensors(repository, gguf.MODEL_ARCH.BERT, config["num_hidden_layers"]):
        # The embedding table is padded past the last token.
        add_tensor(out, name, tensor[: len(pieces)] if name == "token_embd.weight" else tensor)


def main(repository: str, path: str) -> None:
    config = read_json(repository, "config.json")
    family = config["model_type"]
    convert = {"llama": convert_llama, "bert": convert_bert}.get(family)
    if convert is None:
        sys.exit(f"{repository}: cannot convert a {family} model")
    out = gguf.GGUFWriter(path, family)
    out.add_name(repository)
    add_shape(out, config)
    convert(out, repository, config, read_json(repository, "tokenizer.json"))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
