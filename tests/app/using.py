"""The app as its users meet it: a process of its own, a browser, and plain requests."""

import json
import os
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

import stylodist

PATIENCE = 300  # Seconds. A first job compiles its kernels, perhaps on a busy computer.
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files))
        dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


class App:
    def __init__(self, home, cache):
        self.home = home
        source = str(Path(stylodist.__file__).parents[1])
        self.environment = os.environ | {"STYLODIST_CACHE": str(cache), "PYTHONPATH": source}

    def start(self):
        command = [sys.executable, "-m", "stylodist", "app", self.home, "--no-browser"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=self.environment
        )
        self.address = next(line.strip() for line in self.process.stdout if "http://" in line)

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)

    def send(self, method, path, body=None, headers=None):
        """The response and its bytes. A path that begins with / does not get the token."""
        address = urlsplit(self.address)
        connection = HTTPConnection(address.hostname, address.port, timeout=PATIENCE)
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        path = path if path.startswith("/") else address.path + path
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        data = response.read()
        connection.close()
        return response, data

    def ask(self, method, path, body=None, status=200):
        response, data = self.send(method, path, body)
        assert response.status == status, data
        return json.loads(data)

    def project(self, name, files=None):
        """The path of a new project in the API."""
        path = "api/projects/" + quote(self.ask("POST", "api/projects", {"name": name})["id"])
        if files:
            self.upload(path, files)
        return path

    def upload(self, project, files, query="", status=200):
        return self.ask("POST", f"{project}/texts{query}", packed(files), status)

    def rows(self, project):
        return {row["file"]: row for row in self.ask("GET", f"{project}/table")["rows"]}

    def edit(self, project, file, column, value, status=200):
        edits = [{"file": file, "column": column, "value": value}]
        return self.ask("PATCH", f"{project}/table", {"edits": edits}, status)

    def page_of(self, project, screen):
        return f"{self.address}#/{project.rpartition('/')[2]}/{screen}"

    def cancel_all(self):
        for project in self.ask("GET", "api/projects")["projects"]:
            runs = f"api/projects/{quote(project['id'])}/runs"
            for run in self.ask("GET", runs) if project.get("runs") else ():
                self.ask("POST", f"{runs}/{run['number']}/cancel")


def packed(files):
    """An upload, as the page sends it."""
    contents = {n: data if isinstance(data, bytes) else data.encode() for n, data in files.items()}
    listed = [{"name": name, "size": len(data)} for name, data in contents.items()]
    return json.dumps(listed).encode() + b"\n" + b"".join(contents.values())


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return value


class Visit:
    def __init__(self, browser, screenshots):
        self.context = browser.new_context(viewport={"width": 1280, "height": 760})
        self.context.set_default_timeout(1000 * PATIENCE / 5)
        self.screenshots = screenshots
        self.faults = []
        self.expected = ()  # Parts of the console messages that a test provokes.

    def __call__(self, address):
        page = self.context.new_page()
        own = (address.partition("#")[0], "data:", "blob:")

        def note_message(message):
            if message.type == "error" and not any(e in message.text for e in self.expected):
                self.faults.append(message.text)

        page.on("console", note_message)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("request", lambda r: r.url.startswith(own) or self.faults.append(r.url))
        page.goto(address)
        return page

    def look(self, page, name):
        """Save the screen, if STYLODIST_SCREENSHOTS names a folder."""
        if self.screenshots:
            page.screenshot(path=Path(self.screenshots) / f"{name}.png")

    def close(self):
        self.context.close()


def drop(page, files):
    page.get_by_text("Drop your texts here").or_(page.get_by_role("grid")).wait_for()
    page.evaluate(DROP, files)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def cell(page, column, file):
    return page.get_by_label(f"{column} of {file}", exact=True)


def headline(page):
    """The report's headline, once the run on this page has ended."""
    page.locator("iframe, dialog, .failure, .problem:not(:empty)").first.wait_for(
        timeout=1000 * PATIENCE
    )
    assert page.locator("iframe").count(), page.locator("body").inner_text()
    return page.frame_locator("iframe").locator(".headline").inner_text()
