"""A whole authenticated, sandboxed and recorded run over HTTP, against a bare DRF view.

Also reports how long the server takes to start, and what it holds when idle.
"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.servers import ADDER, Server, bare_drf, bare_fastapi, deskhand, memory_mb

ROUNDS, REQUESTS, CLIENTS = 40, 50, 16


def latencies(server: Server, path: str) -> list[float]:
    connection = server.connect()
    found = []
    for _ in range(REQUESTS):
        started = time.perf_counter()
        server.ask(connection, path)
        found.append((time.perf_counter() - started) * 1000)
    return found


def seconds_for_all_clients(server: Server, path: str) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda _: latencies(server, path), range(CLIENTS)))
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, deskhand(Path(folder)) as ours:
        time.sleep(7)  # Past the first sweep.
        print(f"Start to /health: {ours.seconds_to_health:.1f} s")
        rss, pss = memory_mb(ours.pid), memory_mb(ours.pid, "Pss")
        print(f"Idle, with the sandbox: {rss:.0f} MB RSS, {pss:.0f} MB PSS")

        ours.ask(ours.connect(), "/agents", {"agent_name": "add", "agent_config": ADDER})
        run = "/agents/me/add?a=2&b=3"
        for name, baseline in (("bare view", bare_drf(Path(folder))), ("FastAPI", bare_fastapi())):
            with baseline as bare:
                compare(name, bare, ours, run)


def compare(name: str, bare: Server, ours: Server, run: str) -> None:
    # Short alternating rounds, so that both see the same machine. The first one warms up.
    rounds = [(latencies(bare, "/health"), latencies(ours, run)) for _ in range(ROUNDS + 1)][1:]
    baseline, measured = (statistics.median(t for pair in rounds for t in pair[i]) for i in (0, 1))
    print(f"p50: {name} {baseline:.2f} ms, run {measured:.2f} ms, ratio {measured / baseline:.2f}")
    loads = [
        (seconds_for_all_clients(bare, "/health"), seconds_for_all_clients(ours, run))
        for _ in range(ROUNDS // 4)
    ]
    baseline, measured = (CLIENTS * REQUESTS / statistics.mean(times) for times in zip(*loads, strict=True))
    print(
        f"{CLIENTS} clients: {name} {baseline:.0f}/s, run {measured:.0f}/s, ratio {measured / baseline:.2f}"
    )


if __name__ == "__main__":
    main()
