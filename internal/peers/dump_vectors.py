#!/usr/bin/env python3
"""Embed every distinct message and question of an evaluation folder.

This warms the embedder's cache, and writes the file that BenchmarkRealEmbeddings reads:
the width, the messages' vectors, then those of 200 questions drawn with a fixed seed.
"""

import argparse
import json
import random
import struct
import sys
import urllib.request
from pathlib import Path

from evalset import DEFAULT_ROOT, MODEL, conversations, rows, spoken

BATCH = 64


def embed(url: str, texts: list[str]) -> list[bytes]:
    vectors: list[bytes] = []
    for start in range(0, len(texts), BATCH):
        body = json.dumps({"model": MODEL, "input": texts[start : start + BATCH]}).encode()
        request = urllib.request.Request(f"{url}/embeddings", body, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request) as reply:
            data = sorted(json.load(reply)["data"], key=lambda item: item["index"])
        vectors += [struct.pack(f"<{len(item['embedding'])}f", *item["embedding"]) for item in data]
        print(f"{len(vectors)}/{len(texts)}", file=sys.stderr)
    return vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--url", default="http://127.0.0.1:8803/v1")
    parser.add_argument("--root", type=Path, default=DEFAULT_ROOT)
    args = parser.parse_args()

    folders = conversations(args.root)
    questions = {q["question"] for folder in folders for q in rows(folder / "questions.jsonl")}
    messages = {spoken(m) for folder in folders for m in rows(folder / "messages.jsonl")}
    # Texts of like length batch with little padding.
    queries, documents = (
        embed(args.url, sorted(texts, key=lambda t: (len(t.encode()), t))) for texts in (questions, messages)
    )
    vectors = list(dict.fromkeys(documents)) + random.Random(1).sample(queries, 200)
    args.out.write_bytes(struct.pack("<I", len(vectors[0]) // 4) + b"".join(vectors))


if __name__ == "__main__":
    main()
