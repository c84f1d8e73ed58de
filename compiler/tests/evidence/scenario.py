"""A scripted week of work in a scratch repository, sent through the real hook."""

import itertools
import json
import os
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

BIN = Path(os.environ["NUNCHI_BIN"])
DOCUMENTS = Path(__file__).with_name("shop")


class Shop:
    def __init__(self, scratch, more_rules=""):
        self.root, self.home = Path(scratch).resolve() / "shop", Path(scratch).resolve() / "home"
        self.root.mkdir()
        self.home.mkdir()
        self.environment = {"HOME": str(self.home), "PATH": f"{BIN}:{os.environ['PATH']}", "TZ": "UTC0"}
        self.numbers = itertools.count(1)
        self.run("git", "init", "-q")
        for document in DOCUMENTS.iterdir():
            name = "CLAUDE.md" if document.name == "root.md" else document.name
            (self.root / name).write_text(document.read_text() + (more_rules if name == "CLAUDE.md" else ""))
        self.run("nunchi", "init")

    def run(self, *command, stdin=None):
        options = dict(cwd=self.root, env=self.environment, input=stdin, stdout=subprocess.PIPE, text=True)
        return subprocess.run(command, check=True, **options).stdout

    def report(self):
        return json.loads(self.run("nunchi", "report", "--json"))

    def page(self):
        self.run("nunchi", "report", "--html", "report.html")
        return (self.root / "report.html").as_uri()

    def logs(self):
        return sorted(self.home.glob(".local/state/nunchi/logs/*/*.jsonl"))

    def send(self, event, **fields):
        payload = dict(hook_event_name=event, session_id=self.session, cwd=str(self.root), **fields)
        return self.run("nunchi-hook", stdin=json.dumps(payload))

    def call(self, tool, **tool_input):
        """Whether the call ran."""
        fields = dict(tool_name=tool, tool_input=tool_input, tool_use_id=f"toolu_{next(self.numbers)}")
        ran = '"deny"' not in self.send("PreToolUse", **fields)
        if ran:
            self.send("PostToolUse", **fields)
        self.send("PostToolBatch", tool_calls=[])
        return ran

    def shell(self, command, instead=None):
        if not self.call("Bash", command=command):
            self.call("Bash", command=instead or command)

    def write(self, path, content="export {};\n", instead=None):
        if not self.call("Write", file_path=str(self.root / path), content=content):
            self.call("Write", file_path=str(self.root / path), content=instead or content)

    def converse(self, number):
        self.session = f"scripted-{number}"
        self.send("SessionStart", source="startup")
        self.send("UserPromptSubmit", prompt="Carry on.")
        self.write(f"src/cart/step{number}.ts")
        if number % 5 == 0:
            self.write("src/cart/total.ts", "console.log(cart);\n", "log(cart);\n")
        if number % 3 == 0:
            self.write(f"migrations/{number}.sql", "-- up\n", "-- up\n-- down\n" if number % 2 else None)
        if number % 4 == 1:
            self.write("src/api/orders.ts")
        if number % 6 == 2:
            self.shell("npm install zod", "pnpm add zod")
        self.shell("make check")
        self.shell("git commit -m 'Added notes'", "git commit -m 'Add notes'" if number % 4 else None)
        if number % 7 == 3:
            self.shell("git push --force", "git push --force-with-lease")
        if number % 4 == 2:
            self.send("SessionStart", source="compact")
            self.write(f"src/cart/more{number}.ts")
            self.call("Bash", command="git commit -m 'Fixed totals'")
            self.shell("make check")
            self.shell("git commit -m 'Fix totals'")
        self.send("Stop")

    def work_a_week(self):
        """The hook stamps the real time, so each day's lines are moved back to that day afterwards."""
        numbers = itertools.count(1)
        for days_ago, conversations in zip(range(6, -1, -1), [2, 4, 3, 1, 3, 5, 4]):
            earlier = set(self.logs())
            for number in itertools.islice(numbers, conversations):
                self.converse(number)
            for log in set(self.logs()) - earlier:
                lines = [json.loads(line) for line in log.read_text().splitlines()]
                for line in lines:
                    then = datetime.fromisoformat(line["ts"].replace("Z", "+00:00")) - timedelta(days=days_ago)
                    line["ts"] = then.isoformat(timespec="milliseconds").replace("+00:00", "Z")
                log.with_name(f"{days_ago}-{log.name}").write_text("".join(json.dumps(line) + "\n" for line in lines))
                log.unlink()
        return self
