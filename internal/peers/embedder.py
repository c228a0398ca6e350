#!/usr/bin/env python3
"""Serve a small multilingual embedder on /v1/embeddings, computing each text only once.

The cache makes repeated runs cheap and gives every system under test the very same vectors.
Needs sentence-transformers.
"""

import argparse
import base64
import hashlib
import json
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from evalset import MODEL


class Embedder:
    def __init__(self, cache: Path, dtype: torch.dtype) -> None:
        self.model = SentenceTransformer(f"sentence-transformers/{MODEL}", device="cpu").to(dtype)
        self.lock = threading.Lock()
        self.db = sqlite3.connect(cache, check_same_thread=False)
        self.db.execute("PRAGMA journal_mode = WAL")
        self.db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, data BLOB)")

    def embed(self, texts: list[str]) -> tuple[list[bytes], int]:
        """Little-endian float32 vectors, and the count of tokens. The key is what the model would see."""
        with self.lock, self.db:
            tokens = self.model.tokenizer(texts, truncation=True, max_length=self.model.max_seq_length)["input_ids"]
            keys = [hashlib.sha256(repr(ids).encode()).digest() for ids in tokens]
            missing = {key: text for key, text in zip(keys, texts) if self.cached(key) is None}
            if missing:
                vectors = self.model.encode(list(missing.values()), batch_size=16, convert_to_tensor=True)
                units = torch.nn.functional.normalize(vectors.float()).numpy().astype("<f4")
                self.db.executemany("INSERT INTO vectors VALUES (?, ?)", zip(missing, (u.tobytes() for u in units)))
            return [self.cached(key) or b"" for key in keys], sum(map(len, tokens))

    def cached(self, key: bytes) -> bytes | None:
        row = self.db.execute("SELECT data FROM vectors WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None


def handler(embedder: Embedder) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
            vectors, tokens = embedder.embed(texts)
            packed = request.get("encoding_format") == "base64"
            data = [
                {
                    "object": "embedding",
                    "index": i,
                    "embedding": base64.b64encode(v).decode() if packed else np.frombuffer(v, "<f4").tolist(),
                }
                for i, v in enumerate(vectors)
            ]
            usage = {"prompt_tokens": tokens, "total_tokens": tokens}
            body = json.dumps({"object": "list", "model": MODEL, "data": data, "usage": usage}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    return Handler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="SQLite file that keeps the vectors")
    parser.add_argument("--port", type=int, default=8803)
    parser.add_argument("--bfloat16", action="store_true", help="faster where the processor has it")
    args = parser.parse_args()
    embedder = Embedder(args.cache, torch.bfloat16 if args.bfloat16 else torch.float32)
    with ThreadingHTTPServer(("127.0.0.1", args.port), handler(embedder)) as server:
        print(f"http://127.0.0.1:{args.port}/v1 serves {MODEL}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
