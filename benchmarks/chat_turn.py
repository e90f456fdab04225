"""A chat turn with one query and an instant model, from POST to stored reply, in bare DRF requests."""

import json
import statistics
import tempfile
from datetime import datetime
from pathlib import Path
from time import sleep, time
from typing import Any

from benchmarks.http_run import latencies
from benchmarks.servers import Server, bare_drf, deskhand
from providers.tests.scripted import ScriptedModel

TURNS, WARM_UP = 50, 10  # After those, the history is full.


def answer(chat: dict[str, Any]) -> Any:
    query = ("execute_query", {"sql_query": "SELECT count(*) FROM invoices"})
    return "There are none." if chat["messages"][-1]["role"] == "tool" else query


def turn_ms(server: Server) -> float:
    """The reply carries the time at which it was stored, so there is no polling to slow the turn down."""
    connection, started = server.connect(), time()
    server.ask(connection, "/api/message", {"user_to": "clerk", "message": "How many invoices?"})
    while True:
        sleep(0.3)
        [last] = json.loads(server.ask(connection, "/api/messages/clerk?limit=1"))
        if last["from_agent"]:
            if not last["tables"]:
                raise RuntimeError(last["message"])
            return (datetime.fromisoformat(last["posted"]).timestamp() - started) * 1000


def main() -> None:
    model: Any = ScriptedModel()  # type: ignore[no-untyped-call]
    with (
        model,
        tempfile.TemporaryDirectory() as folder,
        deskhand(Path(folder)) as ours,
        bare_drf(Path(folder)) as bare,
    ):
        model.script(answer)
        ours.ask(
            ours.connect(),
            "/api/models",
            {"name": "instant", "api": "ollama", "model": "m", "base_url": model.url},
        )
        config = {"kind": "prompt", "instructions": "Be brief.", "databases": ["workspace"]}
        ours.ask(ours.connect(), "/agents", {"agent_name": "clerk", "agent_config": config})
        rounds = [(latencies(bare, "/health"), turn_ms(ours)) for _ in range(WARM_UP + TURNS)][WARM_UP:]
    baseline = statistics.median(each for requests, _ in rounds for each in requests)
    measured = statistics.median(turn for _, turn in rounds)
    print(f"p50: bare view {baseline:.2f} ms, turn {measured:.1f} ms, ratio {measured / baseline:.1f}")


if __name__ == "__main__":
    main()
