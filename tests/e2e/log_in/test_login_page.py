"""The example login page, in headless Chromium. MORTISE_SCREENSHOTS names a folder for views."""

import http.client
import json
import os
import re
import shutil
from types import SimpleNamespace

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import sdk
from harness.daemon import wait_until

IDENTITY = "<img src=x onerror=alert(1)>Zoë & <b>Ada</b>"
PIN, WRONG_PIN = "7391", "2846"


@pytest.fixture
def site(daemon):
    daemon.client.CreateKey(name="staff", algorithm="mpin-bls381")
    server = [sdk.TOOLS / "python", sdk.browser_package() / "example/server.py"]
    env = {"PYTHONPATH": sdk.python_path(), "MORTISE_ADDRESS": daemon.address}
    with sdk.running(*server, "staff", "--port", 0, "--invite", IDENTITY, **env) as process:
        found = re.search(r"(http://localhost:(\d+)/)#(\S+)", process.stdout.readline())
        yield SimpleNamespace(link=found[0], home=found[1], port=int(found[2]), code=found[3])


@pytest.fixture
def browser(tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage no-proxy-server"
    flags += " no-sandbox" * (os.geteuid() == 0)
    for flag in [*flags.split(), "window-size=720,780", f"user-data-dir={tmp_path}"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost")
    options.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as chrome:
        yield chrome


class Page:
    def __init__(self, browser):
        self.browser = browser

    def __getitem__(self, name):
        return self.browser.find_element("id", name)

    def submit(self, *pins):
        for field, pin in zip(("pin", "again"), pins, strict=False):
            self[field].send_keys(pin)
        self["action"].click()

    def shows(self, title, problem="", picture=""):
        wait_until(lambda: self["action"].is_enabled() and self["title"].text != "Gateway login")
        assert title in self["title"].text
        assert problem in self["problem"].text and bool(problem) == self["problem"].is_displayed()
        if picture and (folder := os.environ.get("MORTISE_SCREENSHOTS")):
            self.browser.save_screenshot(f"{folder}/{picture}.png")

    def open(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)

    def requests(self):
        log = [json.loads(e["message"])["message"] for e in self.browser.get_log("performance")]
        sent = [e["params"]["request"] for e in log if e["method"] == "Network.requestWillBeSent"]
        return [request for request in sent if request["url"].startswith(("http", "ws"))]


def test_from_enrolment_to_revocation(site, browser, daemon):
    def set_state(state):
        daemon.client.SetIdentityState(realm="staff", identity=IDENTITY.encode(), state=state)

    page = Page(browser)
    page.open(site.home)
    page.shows("not enrolled", picture="1-stranger")
    page.open(site.link)
    page.shows("Choose a PIN", picture="2-enrol")
    page.submit("12", "12")
    page.shows("Choose a PIN", "four digits")
    page.submit(PIN, WRONG_PIN)
    page.shows("Choose a PIN", "differ")
    page.submit(PIN, PIN)
    page.shows("Log in", picture="3-login")

    page.submit(PIN)
    page.shows("logged in", picture="4-welcome")
    browser.refresh()
    page.shows("logged in")
    assert page["identity"].text == IDENTITY
    assert browser.find_elements("css selector", "img, b") == []
    page.submit()
    page.shows("Log in")
    page.open(site.link)
    page.shows("Log in", "has been used")

    for _ in range(2):
        page.submit(WRONG_PIN)
        page.shows("Log in", "PIN is wrong", picture="5-wrong")
    page.submit(WRONG_PIN)
    page.shows("Log in", "PIN is wrong")
    page.submit(PIN)
    page.shows("Locked out", picture="6-locked")

    set_state("IDENTITY_STATE_ACTIVE")
    page.submit()
    page.shows("Log in")
    page.submit(PIN)
    page.shows("logged in")
    page.submit()
    page.shows("Log in")
    set_state("IDENTITY_STATE_REVOKED")
    page.submit(PIN)
    page.shows("revoked", picture="7-revoked")

    # All that was sent is the identity, the codes that the server gave, and fresh points.
    token = json.loads(browser.execute_script("return localStorage['mpin-token']"))["token"]
    requests, points = page.requests(), []
    for request in requests:
        assert re.fullmatch(re.escape(site.home) + r"[a-z]*(\.css|\.js|381\.wasm)?", request["url"])
        body = json.loads(request.get("postData", "{}"))
        assert body.pop("identity", IDENTITY) == IDENTITY
        assert body.pop("code", site.code) == site.code
        assert body.pop("id", "") not in (PIN, WRONG_PIN)
        assert set(body) <= {"u", "v"}
        points += body.values()
    assert len(points) == len(set(points)) == 14
    assert all(len(point) == len(token) for point in points)
    assert token[2:66] not in json.dumps(requests)


def test_the_back_end_refuses_bad_requests(site, daemon):
    def post(path, body, kind="application/json"):
        connection = http.client.HTTPConnection("127.0.0.1", site.port)
        connection.request("POST", path, body, {"Content-Type": kind, "Cookie": "a; session=guess"})
        with connection.getresponse() as response:
            return response.status, json.load(response)

    invitation = json.dumps({"code": site.code})
    assert post("/enrol", invitation, "text/plain")[0] == 400
    for body in ("[]", "{", "[" * 5000, '{"identity": 1, "u": ""}', '{"identity": "a", "u": "04"}'):
        assert post("/challenge", body) == (400, {"reason": "MALFORMED"})
    assert post("/enrol", '{"code": "guess"}') == (403, {"reason": "NO_INVITATION"})
    assert post("/session", "{}") == (200, {"identity": None})
    assert [post("/enrol", invitation)[0] for _ in range(2)] == [200, 403]
