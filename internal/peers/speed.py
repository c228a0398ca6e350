#!/usr/bin/env python3
"""Time a whole recall in companion and in mem0, in turn, on the same messages and queries.

mem0 is called in this process, with the query's vector already at hand. companion is called over
HTTP and fetches the vector, ready-made, over HTTP too, so its time includes both round trips.
"""

import argparse
import functools
import http.client
import itertools
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import mem0_cli
from evalset import DEFAULT_ROOT, MODEL, Row, conversations, rows

LIMIT = 10
ROUNDS = 3  # each query counts with its best time
Search = Callable[[str], list[Row]]


def sample(root: Path, count: int, queries: int) -> tuple[list[Row], list[str]]:
    """An equal share of each conversation, as far as it lasts, and a seeded draw of the questions."""
    folders = conversations(root)
    histories = [
        [m | {"id": f"{f.name}/{m['id']}", "session": f"{f.name}/{m['session']}"} for m in rows(f / "messages.jsonl")]
        for f in folders
    ]
    mixed = (m for row in itertools.zip_longest(*histories) for m in row if m)
    questions = [q["question"] for f in folders for q in rows(f / "questions.jsonl")]
    return list(itertools.islice(mixed, count)), random.Random(1).sample(questions, queries)


@functools.cache
def embedder_reply(request: bytes) -> bytes:
    url = os.environ["COMPANION_EMBED_URL"] + "/embeddings"
    with urllib.request.urlopen(urllib.request.Request(url, request, {"Content-Type": "application/json"})) as reply:
        body = bytes(reply.read())
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


class Replay(BaseHTTPRequestHandler):
    """Answers a repeated request for vectors from memory, which takes the embedder out of the timing."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.wfile.write(embedder_reply(self.rfile.read(int(self.headers["Content-Length"]))))


@contextmanager
def companion(binary: str, data: Path, messages: list[Row]) -> Iterator[Search]:
    replay = ThreadingHTTPServer(("127.0.0.1", 0), Replay)
    threading.Thread(target=replay.serve_forever, daemon=True).start()
    env = {"COMPANION_EMBED_URL": f"http://127.0.0.1:{replay.server_port}/v1", "COMPANION_EMBED_MODEL": MODEL}
    command = [str(Path(binary).resolve()), "--data", str(data)]
    lines = "".join(json.dumps(m) + "\n" for m in messages)
    (data / "messages.jsonl").write_text(lines, encoding="utf-8")
    subprocess.run([*command, "import", str(data / "messages.jsonl")], env=env, check=True, capture_output=True)
    subprocess.run([*command, "recall", "hello"], env=env, check=True, capture_output=True)  # embeds everything
    with subprocess.Popen([*command, "serve", "--listen", "127.0.0.1:0"], env=env, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().decode().split("http://")[1].split()[0].rstrip("/")
            headers = {"Authorization": "Bearer " + (data / "token.txt").read_text().strip()}
            connection = http.client.HTTPConnection(address)

            def search(query: str) -> list[Row]:
                body = json.dumps({"query": query, "k": LIMIT}).encode()
                connection.request("POST", "/v1/recall", body, headers | {"Content-Type": "application/json"})
                reply = json.load(connection.getresponse())
                if reply.get("degraded"):
                    raise SystemExit(f"companion's recall was degraded: {reply['degraded']}")
                return list(reply["hits"])

            yield search
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, help="the companion binary")
    parser.add_argument("--root", type=Path, default=DEFAULT_ROOT)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--queries", type=int, default=30)
    args = parser.parse_args()
    messages, queries = sample(args.root, args.messages, args.queries)

    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        memory = mem0_cli.open_memory(Path(theirs))
        mem0_cli.add(memory, messages)
        memory.embedding_model.embed = functools.cache(memory.embedding_model.embed)
        with companion(args.bin, Path(ours), messages) as search:
            systems: dict[str, Search] = {"companion": search, "mem0": lambda q: mem0_cli.search(memory, q, LIMIT)}
            times = {name: [math.inf] * len(queries) for name in systems}
            hits = dict.fromkeys(systems, 0)
            for query, (name, run) in itertools.product(queries, systems.items()):
                hits[name] += len(run(query))  # also loads the indexes, and embeds the query
            for _, (i, query), (name, run) in itertools.product(range(ROUNDS), enumerate(queries), systems.items()):
                # A busy machine interrupts a long call more often, so mem0 is charged only its processor time.
                clock = time.process_time if name == "mem0" else time.perf_counter
                start = clock()
                run(query)
                times[name][i] = min(times[name][i], 1000 * (clock() - start))
        memory.vector_store.client.close()

    median = {name: statistics.median(spent) for name, spent in times.items()}
    for name, spent in times.items():
        p95 = statistics.quantiles(spent, n=20)[-1]
        print(f"{name:<10} median {median[name]:.1f} ms, p95 {p95:.1f} ms, {hits[name] / len(queries):.1f} hits")
    print(f"{len(messages)} messages: mem0 takes {median['mem0'] / median['companion']:.0f} times as long")


if __name__ == "__main__":
    main()
