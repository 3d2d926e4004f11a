"""Opens the review page and the report of an evaluation in Chromium. usage: browser.py BINARY [FOLDER_FOR_SCREENSHOTS]

`.ci/browser` installs what this needs and runs it.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

HOSTILE = (
    '</section></a><script>alert(1)</script><img src="http://127.0.0.1:9/x" onerror="alert(2)">'
    " &amp; <!-- <style>*{display:none}</style> \"'` \u202eevil"
)
QUOTE = {"type": "string", "x-replyform": {"quote": True}}


def replyform(folder: Path, schema: object, document: str, *args: str, reply: object = None) -> Path:
    """Runs the command, and gives the page that it wrote."""
    (folder / "schema.json").write_text(json.dumps(schema), encoding="utf-8")
    (folder / "document.txt").write_text(document, encoding="utf-8")
    page = folder / "page.html"
    page.unlink(missing_ok=True)
    flag = "--report" if args[0] == "eval" else "--html"
    line = [str(Path(sys.argv[1]).resolve()), *args, "--schema", "schema.json", flag, page.name]
    ran = subprocess.run(line, cwd=folder, input=json.dumps(reply), text=True, capture_output=True, env={})
    assert page.exists(), ran.stderr
    return page


def asked(folder: Path, schema: object, document: str, model: Callable[[str], object], command: str, *flags: str) -> Path:
    """The page that `command` writes for `document`, with `model` behind a loopback server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            message = {"content": json.dumps(model(request["messages"][1]["content"]))}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        ask = [command, "document.txt", "--model", "openai-chat/m", "--base-url", url, "--mode", "prompt"]
        page = replyform(folder, schema, document, *ask, *flags)
        server.shutdown()
    return page


def highlighted(page: Page) -> str:
    return "".join(page.locator("#document .current").all_text_contents())


def hostile_text_stays_text(page: Page, folder: Path) -> None:
    document = f"Before. {HOSTILE} After all that."
    schema = {"type": "object", "properties": {HOSTILE: QUOTE, "inner": QUOTE, "same": QUOTE, "across": QUOTE}}
    reply = {HOSTILE: HOSTILE, "inner": "alert(1)", "same": "alert(1)", "across": "evil After all", "<b>": HOSTILE}
    page.goto(replyform(folder, schema, document, "parse", "--source", "document.txt", reply=reply).as_uri())
    assert page.locator("#document").text_content() == document
    assert page.locator(".name").all_text_contents() == list(reply)
    assert page.locator(".value").all_text_contents() == list(reply.values())
    assert page.locator("script").count() == 1 and page.locator("img").count() == 0
    for number, passage in enumerate(list(reply.values())[:4]):
        page.locator(f"#f{number}").click()
        assert highlighted(page) == passage, highlighted(page)


def a_large_document_works_by_mouse_and_keyboard(page: Page, folder: Path) -> None:
    passages = [f"Clause {number} binds both parties" for number in range(2000)]
    document = "".join(f"{passage}. {'Nothing more is said of it. ' * 18}\n\f" for passage in passages)
    assert len(document) > 1_000_000
    schema = {"type": "array", "items": QUOTE}
    page.goto(replyform(folder, schema, document, "parse", "--source", "document.txt", reply=passages).as_uri())
    assert page.locator("#document a").all_text_contents() == passages
    page.locator(".row").nth(1500).click()
    expect(page.locator("#q1500")).to_be_in_viewport()
    page.locator("#q30").click()
    expect(page.locator("#f30")).to_be_in_viewport()
    expect(page.locator("#f30")).to_have_text("page 31, line 31")
    for key, focused in [("Tab", "#f31"), ("Enter", "#q31"), ("Tab", "#q32"), ("Enter", "#f32")]:
        page.keyboard.press(key)
        expect(page.locator(focused)).to_be_focused()
        expect(page.locator(focused)).to_be_in_viewport()
    assert highlighted(page) == passages[32]


LEASE = """RESIDENTIAL LEASE

1. Term. The lease starts on 1 March and runs for twelve months. Either
party may termi-
nate it with sixty days' written notice.

2. Rent. The rent is 1,150 euros a month, due on the ﬁrst working day.

3. Deposit. The deposit is non-refundable if the tenant leaves within
the ﬁrst three months.
\f4. Repairs. The landlord keeps the roof, the walls and the heating in
good order, and answers a report of damage within two working days.

5. Inventory. ### ##### ## ### ######## ### ### ##### #### ## ######
##### ## #### ######### ### ## ###### #### ### ######## ## ### ####.

6. Access. The landlord may enter to inspect the home twice a year, at
a time that both sides have agreed at least one week before.

7. Animals. Pets are allowed with the landlord's consent.

Schedule A. The rent is 1,510 euros a month, heating included.
"""
DUTIES = {
    "notice": "Either party may terminate it with sixty days' written notice",
    "deposit": "The deposit is non-refundable if the tenant leaves within the first three months",
    "animals": "Pets are allowed with the landlord's consent",
}
CLAUSE = {"type": "object", "properties": {"topic": {"enum": list(DUTIES)}, "passage": QUOTE}}
TERMS = {"type": "object", "properties": {"rent": {"type": "string"}, "clauses": {"type": "array", "items": CLAUSE}}}


def read_lease(part: str) -> object:
    plain = " ".join(part.replace("-\n", "").replace("ﬁ", "fi").split())
    if "5. Inventory. ### " in plain:
        return "I cannot read this."
    rent = next((rent for rent in ["1,150 euros", "1,510 euros"] if rent in plain), None)
    return {"rent": rent, "clauses": [{"topic": key, "passage": text} for key, text in DUTIES.items() if text in plain]}


def what_needs_a_look_stands_out(page: Page, folder: Path) -> None:
    page.goto(asked(folder, TERMS, LEASE, read_lease, "ask", "--chunk-size", "240", "--overlap", "90").as_uri())
    expect(page.locator("header b")).to_have_text(["3 quotes", "1 conflict", "1 unread part"])
    page.keyboard.press("n")
    assert "Inventory" in highlighted(page)
    page.keyboard.press("n")
    assert highlighted(page) == "1,150 euros"
    page.keyboard.press("p")
    expect(page.locator(".unread a:focus")).to_be_visible()
    page.locator("#f3").click()
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        for shots in sys.argv[2:]:
            page.screenshot(path=Path(shots) / f"review-{scheme}.png")
    assert len(colours) == 2

    page.goto(asked(folder, TERMS, LEASE, lambda _: {"rent": "99 dollars", "clauses": []}, "ask", "--chunk-size", "9000", "--doubt").as_uri())
    expect(page.locator(".alert.doubt").first).to_contain_text("not in the source")


def a_report_shows_a_hostile_miss_as_text(page: Page, folder: Path) -> None:
    cases = "".join(json.dumps({"input": f"{HOSTILE} {n}", "expected": {"word": HOSTILE}}) + "\n" for n in range(4))
    schema = {"type": "object", "properties": {"word": {"type": "string"}}}
    page.goto(asked(folder, schema, cases, lambda _: {"word": "<script>alert(3)</script>"}, "eval", "--doubt").as_uri())
    expect(page.locator("body")).to_contain_text("<script>alert(3)</script>")
    expect(page.locator("svg polyline")).to_have_count(1)
    assert page.locator("script, img").count() == 0


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        for check in [
            hostile_text_stays_text,
            a_large_document_works_by_mouse_and_keyboard,
            what_needs_a_look_stands_out,
            a_report_shows_a_hostile_miss_as_text,
        ]:
            page, unwanted = browser.new_page(viewport={"width": 1180, "height": 700}), list[str]()
            page.on("request", lambda it: None if it.url.endswith("page.html") else unwanted.append(it.url))
            page.on("dialog", lambda it: unwanted.append(it.message) or it.dismiss())
            page.on("pageerror", lambda it: unwanted.append(it.message))
            # After a change to review.js, Chromium says here which hash head.html needs.
            page.on("console", lambda it: unwanted.append(it.text))
            try:
                check(page, Path(folder))
            finally:
                assert not unwanted, unwanted
            print(f"{check.__name__}: ok")


if __name__ == "__main__":
    main()
