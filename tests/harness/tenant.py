"""A caller of the API that is written from the interface alone, and imports nothing of the product."""

import base64
import hashlib
import time
import uuid

import httpx

PDF, HTML, ZIP = "application/pdf", "text/html", "application/zip"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MEDIA_TYPES = {".pdf": PDF, ".html": HTML, ".zip": ZIP}
TERMINAL = {"completed", "rejected", "fetch_failed", "unsupported", "timed_out", "engine_failed", "cancelled"}
WCAG = "wcag-2.2-aa@latest"


def code_of(response):
    """Also checks the envelope."""
    error = response.json()["error"]
    assert error["request_id"] == response.headers["X-Request-ID"]
    assert 1 <= len(error["message"]) <= 500
    assert set(error) <= {"code", "message", "request_id", "details"}
    return response.status_code, error["code"]


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def content_headers(data, media_type):
    digest = base64.b64encode(hashlib.sha256(data).digest()).decode()
    return {"Content-Type": media_type, "Content-Digest": f"sha-256=:{digest}:"}


class Tenant:
    def __init__(self, url, organization_id, project_id, api_key, environment="production"):
        self.url, self.organization_id, self.project_id, self.api_key = url, organization_id, project_id, api_key
        self.environment = environment
        self.http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {api_key}"}, timeout=60, verify=False)

    def send(self, method, path, key=None, headers=None, **options):
        own = {"Idempotency-Key": key or uuid.uuid4().hex} if method in ("POST", "PUT") else {}
        return self.http.request(method, path, headers=own | (headers or {}), **options)

    def get(self, path, **query):
        return self.send("GET", path, params=query or None)

    def post(self, path, body=None, key=None):
        return self.send("POST", path, key, json=body)

    def create(self, path, **body):
        return ok(self.post(path, {"project_id": self.project_id} | body), 201)

    def all(self, path, **query):
        items, query = [], {"limit": 100} | query
        while True:
            page = ok(self.get(path, **query))
            items += page["data"]
            if not page["next_cursor"]:
                return items
            query["cursor"] = page["next_cursor"]

    def poll(self, path, done, seconds=180):
        deadline, pause = time.monotonic() + seconds, 0.01
        while not done(record := ok(self.get(path))):
            assert time.monotonic() < deadline, record
            time.sleep(pause := min(pause * 1.3, 0.2))
        return record

    def declaration(self, data, media_type, **fields):
        return {
            "project_id": self.project_id,
            "environment": self.environment,
            "file_name": "file",
            "declared_media_type": media_type,
            "size_bytes": len(data),
            "sha256": hashlib.sha256(data).hexdigest(),
            "retention": "24h",
        } | fields

    def store(self, data, media_type, **fields):
        """Returns the upload's path."""
        intent = ok(self.post("/v1/uploads", self.declaration(data, media_type, **fields)), 201)
        ok(self.send("PUT", intent["upload"]["url"], headers=intent["upload"]["required_headers"], content=data), 204)
        return f"/v1/uploads/{intent['id']}"

    def complete(self, path):
        key = uuid.uuid4().hex
        while (response := self.post(f"{path}/complete", key=key)).status_code == 409:
            if code_of(response)[1] != "malware_scan_pending":
                break
            time.sleep(0.05)
        return response

    def upload(self, data, media_type, **fields):
        path = self.store(data, media_type, **fields)
        ok(self.complete(path), 202)
        return self.poll(path, lambda upload: upload["status"] != "validating")

    def asset_of(self, file, **fields):
        upload = self.upload(file.read_bytes(), MEDIA_TYPES.get(file.suffix, DOCX), file_name=file.name, **fields)
        assert upload["status"] == "ready", upload
        return {"type": "upload", "upload_id": upload["id"]}

    def scan_body(self, asset, **fields):
        return {
            "project_id": self.project_id,
            "environment": self.environment,
            "asset": asset,
            "profiles": [WCAG],
        } | fields

    def ask(self, asset, **fields):
        return self.post("/v1/scans", self.scan_body(asset, **fields))

    def start(self, asset, **fields):
        return ok(self.ask(asset, **fields), 202)

    def wait(self, scan, seconds=180):
        return self.poll(scan["links"]["self"], lambda record: record["status"] in TERMINAL, seconds)

    def scan(self, asset, **fields):
        return self.wait(self.start(asset, **fields))

    def fix(self, file):
        """Gives the fix once it has ended, and its first question about a picture."""
        source = {"project_id": self.project_id, "upload_id": self.asset_of(file)["upload_id"]}
        path = ok(self.post("/v1/fixes", source | {"environment": self.environment}), 202)["links"]["self"]
        fix = self.poll(path, lambda record: record["status"] not in ("queued", "running"))
        return fix, next(each for each in self.all(fix["links"]["questions"]) if each["picture_url"])

    def findings(self, scan, **filters):
        return self.all(scan["links"]["findings"], **filters)

    def report(self, scan):
        return ok(self.get(scan["links"]["report_json"]))

    def usage(self, **query):
        return ok(self.get("/v1/usage", organization_id=self.organization_id, **query))

    def delete(self, path):
        request = ok(self.send("DELETE", path), 202)
        return self.poll(f"/v1/deletion-requests/{request['id']}", lambda each: each["status"] == "completed")
