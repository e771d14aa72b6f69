"""`make bench`: each module's `run()` in a process of its own, printed as Markdown tables."""

import importlib
import subprocess
import sys

from livepapers.catalogue import labs


def main() -> None:
    names = sys.argv[1:] or [*(lab.package for lab in labs()), "browser", "limits", "soak"]
    if len(names) > 1:
        for name in names:
            subprocess.run([sys.executable, "-m", "scripts.bench", name], check=True)
        return
    print(f"\n## {names[0]}\n\n| What | Measured | Target | Met |\n|---|---|---|---|")
    for row in importlib.import_module(f"scripts.bench.{names[0]}").run():
        met = "yes" if row.met else "**no**"
        print(f"| {row.what} | {row.measured} | {row.target} | {met} |", flush=True)


if __name__ == "__main__":
    main()
