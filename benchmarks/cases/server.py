"""The server under load, on loopback. The times are the tails that users notice, and there is no peer."""

import asyncio
import atexit
import json
import random
import statistics
import subprocess
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from harness import BUILT, ROOT, Case, Job, Seconds, Side, pareido, start_timer

LOAD_S = 5


class Connection:
    """Just enough HTTP that the load generator leaves the cores to the server."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    async def ask(self, method: str, path: str, body: str = "", kind: str = "json") -> bytes:
        head = f"{method} {path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/{kind}"
        self.writer.write(f"{head}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
        reply = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        assert reply.startswith("HTTP/1.1 200"), f"{path}: {reply}"
        return await self.reader.readexactly(int(reply.split("content-length: ")[1].split()[0]))

    async def submit(self, path: str, **fields: object) -> dict[str, str]:
        return dict(json.loads(await self.ask("POST", path, urlencode(fields), "x-www-form-urlencoded")))


class Server:
    def __init__(self, study: Path) -> None:
        command = [str(BUILT / "pareido"), "serve", str(study), "--port", "0", "--json"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE)
        atexit.register(process.kill)
        assert process.stdout
        self.link = urlsplit(json.loads(process.stdout.readline())["url"])

    async def connect(self) -> Connection:
        return Connection(*await asyncio.open_connection("127.0.0.1", self.link.port))

    async def begin(self, examiner: Connection) -> dict[str, str]:
        added = await examiner.submit(f"{self.link.path}people", id=random.getrandbits(60), then="start")
        key = added["go"].split("=")[1]
        return await examiner.submit(f"{self.link.path}start", participant=key, test="form:A", protocol="clinical")


async def participate(server: Server, link: str, begin: float) -> list[float]:
    """Answers every second and polls in between, as the page does. Each save is timed from when it was due."""
    connection, waits = await server.connect(), []
    for tick in range(2 * LOAD_S):
        due = begin + tick / 2
        await asyncio.sleep(due - time.perf_counter())
        marks = [{"shape": "point", "x": 400, "y": 300}]
        answer = {"position": tick // 2, "response": "yes", "marks": marks, "circumstances": {"id": str(tick)}}
        report = {"page": "p", "claim": False, "screen": "trial", "answers": [] if tick % 2 else [answer]}
        view = json.loads(await connection.ask("POST", f"{link}/sync", json.dumps(report)))
        assert view["due"][0] == tick // 2 + 1
        waits += [] if tick % 2 else [time.perf_counter() - due]
    connection.writer.close()
    return waits


def saves(people: int, spread_s: float) -> Side:
    async def load(server: Server) -> Seconds:
        examiner = await server.connect()
        links = [(await server.begin(examiner))["open"] for _ in range(people)]
        begin = time.perf_counter() + 0.5
        waits = await asyncio.gather(*(participate(server, link, begin + spread_s * random.random()) for link in links))
        return Seconds(statistics.quantiles([wait for each in waits for wait in each], n=100)[98])

    def set_up(scratch: Path) -> Job:
        server = Server(scratch / "study")
        return lambda: asyncio.run(load(server))

    return Side("pareido", set_up)


def stored(sessions: int, scratch: Path) -> None:
    """Two visits for each participant."""
    pareido("init", scratch / "study")
    items = json.loads((scratch / "study/forms/A/manifest.json").read_text())["items"][3:]
    with (scratch / "table.csv").open("w") as table:
        print("participant,group,session,form,item,truth,response", file=table)
        for session in range(sessions):
            who = f"P{session // 2},{'AB'[session // 2 % 2]},{session % 2 + 1},A"
            table.writelines(f"{who},{item['id']},{item['truth']},{random.choice('yn')}\n" for item in items)
    pareido("import", scratch / "study", scratch / "table.csv")


def pages(scratch: Path) -> Job:
    async def slowest(server: Server) -> Seconds:
        examiner, times = await server.connect(), []
        console = (await server.begin(examiner))["go"]
        paths = ["", "?search=P77", "?page=50", "people/77", "people/77/erase", "start?participant=77", console]
        for path in [*paths, "sessions/77", "sessions/77/report", "forms", "form?name=A", "models", "data"]:
            start = time.perf_counter()
            await examiner.ask("GET", server.link.path + path)
            times.append(time.perf_counter() - start)
        return Seconds(max(times))

    server = Server(scratch / "study")
    return lambda: asyncio.run(slowest(server))


def new_study(scratch: Path) -> None:
    pareido("init", scratch / "study")


def onset(scratch: Path) -> Job:
    return start_timer(["node", ROOT / "browser-tests/onset.js"], {"PAREIDO_BIN": str(BUILT / "pareido")})


SAVES = "participants answering every second"
PAGES = "The slowest of 13 examiner's pages with"
CASES = [
    Case("saves-200", f"99th percentile of a durable save, 200 {SAVES}", saves(200, 1), prepare=new_study),
    Case("saves-200-together", "The same, all in the same instant", saves(200, 0), prepare=new_study),
    Case("saves-2000", f"99th percentile of a durable save, 2,000 {SAVES}", saves(2000, 1), prepare=new_study),
    Case("pages-10k", f"{PAGES} 10,000 sessions", Side("pareido", pages), prepare=lambda at: stored(10_000, at)),
    Case("pages-100k", f"{PAGES} 100,000 sessions", Side("pareido", pages), prepare=lambda at: stored(100_000, at)),
    Case("next-picture", "How late the latest of 40 pictures is drawn (needs Chromium)", Side("pareido", onset)),
]
