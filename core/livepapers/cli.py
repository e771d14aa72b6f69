"""The `livepapers` command: serve the app, prefetch for offline use, or run a lab's commands."""

import argparse
import importlib
import runpy
import sys
import threading
import time
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from livepapers.catalogue import labs
from livepapers.errors import InputError
from livepapers.progress import Progress, terminal_progress

PACKAGE = Path(__file__).resolve().parent


def main(arguments: Sequence[str] | None = None) -> None:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        _serve(words)
        return
    options = _parser(words[0]).parse_args(words)
    try:
        options.run(options, terminal_progress())
    except InputError as error:
        sys.exit(f"livepapers: {error}")
    except OSError as error:
        sys.exit(f"livepapers: {error.filename or 'a file'}: {error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="livepapers",
        usage="livepapers [--no-browser] [Streamlit flags, such as --server.port 8600]\n"
        "       livepapers COMMAND ...",
        description="With no command, serve the app and open it in the browser.",
    )
    commands = parser.add_subparsers(title="commands", required=True, prog="livepapers")
    prefetch = commands.add_parser("prefetch", help="download all that an offline demo needs")
    prefetch.set_defaults(run=_prefetch)
    for lab in labs():
        if (PACKAGE / lab.package / "commands.py").exists():
            group = commands.add_parser(lab.package, help=f"commands of the {lab.title} lab")
            if lab.package == command:  # only the lab that is asked for gets imported
                _module(lab.package, "commands").add_commands(group.add_subparsers(required=True))
    return parser


def _module(package: str, name: str) -> ModuleType:
    return importlib.import_module(f"livepapers.{package}.{name}")


def _prefetch(options: argparse.Namespace, progress: Progress) -> None:
    failed = []
    for lab in labs():
        try:
            if (PACKAGE / lab.package / "prefetch.py").exists():
                _module(lab.package, "prefetch").prefetch(progress)
            print(f"{lab.title}: ready offline")
        except InputError as error:
            failed.append(lab.title)
            print(f"{lab.title}: {error}")
    if failed:
        raise InputError(f"not everything could be downloaded for {', '.join(failed)}.")


def _serve(flags: list[str]) -> None:
    root = PACKAGE / "_app" if (PACKAGE / "_app").is_dir() else PACKAGE.parents[1]
    if "--no-browser" not in flags:
        threading.Thread(target=_open_browser, daemon=True).start()
    passed_on = [flag for flag in flags if flag != "--no-browser"]
    sys.argv = ["streamlit", "run", str(root / "app.py"), *passed_on]
    runpy.run_module("streamlit", run_name="__main__")


def _open_browser() -> None:
    """Wait for the server to start, since it may take another port than the one it was given."""
    for _ in range(600):
        time.sleep(0.1)
        runtime = sys.modules.get("streamlit.runtime")
        if runtime and hasattr(runtime, "exists") and runtime.exists():
            time.sleep(0.5)
            option = sys.modules["streamlit.config"].get_option
            address = option("server.address")
            host = "127.0.0.1" if address in (None, "0.0.0.0", "::") else address
            webbrowser.open(f"http://{host}:{option('server.port')}/{option('server.baseUrlPath')}")
            return
