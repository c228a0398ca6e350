#!/usr/bin/env python3
"""Put mem0 behind the two commands that the recall scorer runs.

    mem0_cli.py --data DIR import FILE
    mem0_cli.py --data DIR recall --json --limit N --queries FILE

Messages are stored as they are (infer=False) in mem0's default local Qdrant, with telemetry off.
No chat model is called. The embedder is the one that COMPANION_EMBED_URL names.
mem0 adds BM25 over lemmas to its vector search when fastembed and spaCy are installed.
"""

import argparse
import importlib.util
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evalset import MODEL, Row, rows, spoken

USER = "owner"


def open_memory(data: Path) -> Any:
    # mem0 reads these when it is imported.
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(data))
    from mem0 import Memory

    local = {"openai_base_url": os.environ["COMPANION_EMBED_URL"], "api_key": "unused"}
    store = {"path": str(data / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "openai", "config": {"model": MODEL, **local}},
            "llm": {"provider": "openai", "config": local},
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": str(data / "history.db"),
        }
    )
    if importlib.util.find_spec("fastembed"):
        from fastembed import SparseTextEmbedding
        from spacy.lang.en.stop_words import STOP_WORDS

        # The encoder that mem0 would load, but with spaCy's stop words, so that it needs no download.
        memory.vector_store._bm25_encoder = SparseTextEmbedding(
            "Qdrant/bm25", specific_model_path=str(data), stopwords=STOP_WORDS
        )
    return memory


def add(memory: Any, messages: Iterable[Row]) -> None:
    for message in messages:
        line = {"role": message.get("role", "user"), "content": spoken(message)}
        memory.add([line], user_id=USER, metadata={"source": message["id"]}, infer=False)


def search(memory: Any, query: str, limit: int) -> list[Row]:
    found = memory.search(query, top_k=limit, filters={"user_id": USER})["results"]
    return [{"text": hit["memory"], "sources": [hit["metadata"]["source"]]} for hit in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("import").add_argument("file", type=Path)
    recall = commands.add_parser("recall")
    recall.add_argument("--json", action="store_true")
    recall.add_argument("--limit", type=int, default=10)
    recall.add_argument("--queries", type=Path, required=True)
    args = parser.parse_args()

    memory = open_memory(args.data)
    if args.command == "import":
        add(memory, rows(args.file))
    else:
        for query in rows(args.queries):
            print(json.dumps({"id": query["id"], "hits": search(memory, query["query"], args.limit)}))
    memory.vector_store.client.close()


if __name__ == "__main__":
    main()
