"""A made-up O*NET release in each documented layout, and a loopback server to offer it."""

import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd

CODE = "O*NET-SOC Code"
LAWYERS, ROOFERS, UNRATED, NO_TASKS = "23-1011.00", "47-2181.00", "15-2051.00", "55-1011.00"
TITLES = {LAWYERS: "Lawyers", ROOFERS: "Roofers", UNRATED: "Data Scientists", NO_TASKS: "Officers"}
THINK, LIFT, TALK = "4.A.2.a.4", "4.A.3.a.2", "4.A.4.a.2"
SKILLS = ["2.A.1.a", "2.A.1.b", "2.A.1.c", "2.B.1.a", "2.B.1.b", "2.B.1.c", "2.B.1.d"]
IMPORTANCE = {LAWYERS: [5, 4, 3, 3, 3, 3, 2.99], ROOFERS: [3.5, 2, 2, 2, 2, 1.5, 2]}
TASKS = [  # code, id, statement, type, importance, general activities
    (LAWYERS, 1, '"Brief" a client', "Core", 5, [THINK, TALK]),
    (LAWYERS, 2, "Carry files", "Supplemental", 2, [LIFT, TALK]),
    (LAWYERS, 3, "A new task", "n/a", None, [THINK]),
    (ROOFERS, 4, "Lay tiles", "Core", 4, [LIFT]),
    (UNRATED, 5, "Fit models", "Core", None, [THINK]),
]


def tables(later=False, task_ratings=False):
    """`later` is the layout from release 30.3."""
    ratings = pd.DataFrame(
        [
            (code, skill, f"Skill {j}", scale, value, "N")
            for code, importance in IMPORTANCE.items()
            for j, skill in enumerate(SKILLS)
            for scale, value in (("IM", importance[j]), ("LV", 3.5 + j / 10))
        ],
        columns=[
            CODE,
            "Element ID",
            "Element Name",
            "Scale ID",
            "Data Value",
            "Recommend Suppress",
        ],
    )
    links = pd.DataFrame(
        [(SKILLS[0], THINK), (SKILLS[1], THINK), (SKILLS[1], TALK), (SKILLS[3], TALK)],
        columns=["Skills Element ID", "Work Activities Element ID"],
    )
    suffix, header = (".l.4", "DWA Element ID") if later else (".I09.D03", "DWA ID")
    found = {
        "Occupation Data": pd.DataFrame(TITLES.items(), columns=[CODE, "Title"]),
        "Task Statements": pd.DataFrame(
            [task[:4] for task in TASKS], columns=[CODE, "Task ID", "Task", "Task Type"]
        ),
        "Tasks to DWAs": pd.DataFrame(
            [(*task[:2], activity + suffix) for task in TASKS for activity in task[5]],
            columns=[CODE, "Task ID", header],
        ),
    }
    if task_ratings:
        found["Task Ratings"] = pd.DataFrame(
            [
                (*task[:2], *rating)
                for task in TASKS
                if task[4]
                for rating in (("FT", 1, 42.5), ("IM", "n/a", task[4]), ("RT", "n/a", 90))
            ],
            columns=[CODE, "Task ID", "Scale ID", "Category", "Data Value"],
        )
    if not later:
        return found | {"Skills": ratings, "Skills to Work Activities": links}
    for kind, start in (("Essential", "2.A"), ("Transferable", "2.B")):
        found[f"{kind} Skills"] = ratings[ratings["Element ID"].str.startswith(start)]
        half = links[links["Skills Element ID"].str.startswith(start)]
        renamed = {"Skills Element ID": f"{kind} Skills Element ID"}
        found[f"{kind} Skills to Work Activities"] = half.rename(columns=renamed)
    return found


def zipped(tables, excel=False, version="30.1"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("db/Read Me.txt", f"O*NET {version} Database\r\n")
        for name, table in tables.items():
            if excel:
                workbook = io.BytesIO()
                table.assign(Date="08/2023").to_excel(workbook, index=False)
                archive.writestr(f"db/{name}.xlsx", workbook.getvalue())
            else:
                rows = [table.columns, *table.to_numpy()]
                text = "".join("\t".join(map(str, row)) + "\r\n" for row in rows)
                archive.writestr(f"db/{name}.txt", text)
    return content.getvalue()


@contextmanager
def serving():
    """Set `.body`, `.status` and `.missing_bytes` on the server; `.paths` lists the requests."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(server.body) + server.missing_bytes))
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.status, server.missing_bytes = zipped(tables()), 200, 0
        server.paths = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
