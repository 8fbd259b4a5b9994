"""The catalog's overview in Chromium: the time to open it, and to answer a search.

The overview of 1,000 contracts is compared with that of 10, and with a plain page that has the
same 1,000 rows and no script. Each time ends when the browser has drawn the next frame.
The CPU time is that of the page's main thread, which a busy machine changes far less.
"""

from __future__ import annotations

import json
import re
import shutil
import statistics
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, CDPSession, sync_playwright

from benchmarks.measure import BIN, run, write

_FEW, _MANY, _COLUMNS = 10, 1000, 20
# From what matches every contract to what matches none. The empty text clears the search.
_SEARCHES = ("a", "amount", "amount_7", "m7.amount_7", "pii", "sunset", "team 3", "nothing", "")
# A task that is queued during a frame runs once that frame is laid out and painted.
_DRAWN = """() => new Promise((resolve) => requestAnimationFrame(() => {
  const channel = new MessageChannel();
  channel.port1.onmessage = () => resolve(performance.now());
  channel.port2.postMessage(0);
}))"""
_NOTE_OPENING = (
    f"window.opened = new Promise((r) => addEventListener('load', () => r(({_DRAWN})())))"
)
_SEARCH = f"""async (words) => {{
  const field = document.getElementById("search");
  const start = performance.now();
  field.value = words;
  field.dispatchEvent(new Event("input", {{ bubbles: true }}));
  return (await ({_DRAWN})()) - start;
}}"""


def _contract(number: int) -> str:
    columns: list[dict[str, object]] = [
        {"name": f"amount_{n}", "type": "integer", "description": f"Part {n} of order {number}."}
        for n in range(_COLUMNS)
    ]
    if number % 10 == 0:
        columns[0] |= {"pii": True}
        columns[1] |= {"deprecated": {"sunset": "2099-01-01"}}
    about = {"description": f"One row for each order of shop {number}.", "tags": ["sales"]}
    return json.dumps(about | {"owner": f"team {number % 40}", "schema": columns})


def _overview(folder: Path, contracts: int) -> Path:
    files = {"dbt_project.yml": "name: bench\nprofile: bench", "accord.yml": "adapter: duckdb"}
    for number in range(contracts):
        files[f"models/m{number}.sql"] = "select 1"
        files[f"contracts/m{number}.json"] = _contract(number)
    write(folder, files)
    run(folder, BIN / "accord", "report", "--offline", "--output", "site")
    return folder / "site/index.html"


def _without_scripts(overview: Path) -> Path:
    page = re.sub(r"<script.*?</script>", "", overview.read_text()).replace("list paged", "list")
    plain = overview.with_name("plain.html")
    plain.write_text(page)
    return plain


def _cpu_so_far(tools: CDPSession) -> float:
    metrics = tools.send("Performance.getMetrics")["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def _visit(browser: Browser, path: Path, searches: tuple[str, ...]) -> dict[str, float]:
    """Milliseconds, in a new browser context, which has nothing cached."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.add_init_script(_NOTE_OPENING)
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(path.as_uri())
        times = {"open": page.evaluate("window.opened"), "open, CPU": _cpu_so_far(tools)}
        if each := [page.evaluate(_SEARCH, words) for words in searches]:
            times["median search"], times["slowest search"] = statistics.median(each), max(each)
            times["mean search, CPU"] = (_cpu_so_far(tools) - times["open, CPU"]) / len(each)
            page.evaluate(_SEARCH, "m7.amount_7")
            if not page.inner_text("#found").startswith("Found 1 of"):
                raise SystemExit(f"The search in {path} did not find its one contract.")
        return times


def _print_ratio(title: str, **sides: list[float]) -> None:
    ratios = sorted(top / bottom for top, bottom in zip(*sides.values(), strict=True))
    spread = f"{statistics.median(ratios):.2f}x, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
    times = "; ".join(f"{name} {statistics.median(ms):.0f} ms" for name, ms in sides.items())
    print(f"{title}: {spread} ({times})", flush=True)


def main(folder: Path, rounds: int) -> None:
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        raise SystemExit("The suite `catalog` needs Chromium. Install it, or name other suites.")
    few, many = (_overview(folder / f"catalog-{size}", size) for size in (_FEW, _MANY))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        visits = {
            f"contracts_{_MANY}": partial(_visit, browser, many, _SEARCHES),
            f"contracts_{_FEW}": partial(_visit, browser, few, _SEARCHES),
            "plain_page": partial(_visit, browser, _without_scripts(many), ()),
        }
        # The first page that a new browser opens also pays for loading its fonts.
        visits[f"contracts_{_FEW}"]()
        samples = [{name: visit() for name, visit in visits.items()} for _ in range(rounds)]
        print(f"Chromium {browser.version}, {_COLUMNS} columns in each contract")
    top, small, plain = visits
    pairs = [(what, bottom) for bottom in (plain, small) for what in samples[0][bottom]]
    for what, bottom in pairs:
        sides = {name: [sample[name][what] for sample in samples] for name in (top, bottom)}
        _print_ratio(f"The overview, {what}", **sides)
