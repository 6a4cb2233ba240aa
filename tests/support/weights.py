"""Weights that need no download, and a Hugging Face hub on loopback that serves them."""

import hashlib
import json
import threading

import numpy as np
from gguf.vocab import bytes_to_unicode

from tests.support import loopback
from vimai.backends.local.catalogue import TINY
from vimai.backends.local.convert import convert

WIDTH = 64
_CONTROL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
_TOKENS = [*_CONTROL, *bytes_to_unicode().values(), "ab"]
_LAYER = {
    "input_layernorm": (WIDTH,),
    "post_attention_layernorm": (WIDTH,),
    **{f"self_attn.{each}_proj": (WIDTH, WIDTH) for each in "qo"},
    **{f"self_attn.{each}_proj": (WIDTH // 2, WIDTH) for each in "kv"},
    **{f"mlp.{each}_proj": (WIDTH, WIDTH) for each in ("gate", "up", "down")},
}


def miniature():
    """The files of a repository like SmolLM2's, with one layer of random weights."""
    config = {
        "num_hidden_layers": 1,
        "max_position_embeddings": 512,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "rms_norm_eps": 1e-5,
        "rope_theta": 10000,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    chat = {"chat_template": "{% for m in messages %}<|im_start|>{{ m.content }}{% endfor %}"}
    tokenizer = {
        "added_tokens": [{"content": token} for token in _CONTROL],
        "model": {"vocab": {token: n for n, token in enumerate(_TOKENS)}, "merges": ["a b"]},
    }
    documents = [json.dumps(each).encode() for each in (config, chat, tokenizer)]
    return dict(zip(TINY.files, [*documents, _safetensors()], strict=True))


def gguf_file(folder):
    """A model that llama.cpp really loads, and that answers noise."""
    for name, data in miniature().items():
        (folder / name).write_bytes(data)
    convert(folder, folder / "noise.gguf")
    return folder / "noise.gguf"


def _safetensors():
    shapes = {"embed_tokens": (len(_TOKENS), WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.{name}": shape for name, shape in _LAYER.items()}
    random, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        values = random.standard_normal(shape, np.float32)
        start, data = len(data), data + (values.view("<u4") >> 16).astype("<u2").tobytes()
        entry = {"dtype": "BF16", "shape": shape, "data_offsets": [start, len(data)]}
        header[f"model.{name}.weight"] = entry
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


class Hub(loopback.Server):
    """A file that it does not have gets a 403."""

    def __init__(self):
        super().__init__(_Handler)
        self.files, self.downloads = {}, []
        self.claimed_size = None
        # While this is clear, a download stops half way.
        self.flowing = threading.Event()
        self.flowing.set()

    def offer(self, model, files):
        self.files |= {f"/{model.repository}/resolve/main/{k}": v for k, v in files.items()}

    def close(self):
        self.flowing.set()
        super().close()


class _Handler(loopback.Handler):
    def do_HEAD(self):
        data = self.server.files.get(self.path, b"")
        self.send_response(200 if data else 403)
        self.send_header("Content-Length", str(self.server.claimed_size or len(data)))
        self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return data

    def do_GET(self):
        data = self.do_HEAD()
        self.wfile.write(data[: len(data) // 2])
        if data:
            self.server.downloads.append(self.path)
        self.server.flowing.wait()
        self.wfile.write(data[len(data) // 2 :])
