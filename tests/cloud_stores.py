"""Stores on loopback: moto's S3 server, and stand-ins for what we ask of Google's and Azure's."""

import hashlib
import json
import threading
from urllib.parse import unquote
from xml.sax.saxutils import escape

from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server

SECRET = "U0VDUkVUU0VDUkVU"
DATE = "Mon, 05 Jan 2026 10:00:00 GMT"


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Store:
    """One bucket, `box`. `before` sees each request first, and may give a status for it."""

    def __init__(self):
        self._server = make_server("127.0.0.1", 0, self._serve, True, request_handler=_Quiet)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.box = f"{self.scheme}://box"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self):
        self.objects, self.requests, self.before = {}, [], lambda request: None

    def put(self, *keys, data=b"some text"):
        self.objects |= dict.fromkeys(keys, data)

    @property
    def downloads(self):
        return [request for request in self.requests if _range_of(request)]

    def close(self):
        self._server.shutdown()

    def _serve(self, environ, start):
        self.requests.append(request := Request(environ))
        status = self.before(request)
        return (self.failure(status) if status else self.answer(request))(environ, start)

    def failure(self, status):
        return Response(f"Not with {SECRET}", status)

    def _content(self, request, data, headers=()):
        first, last = map(int, _range_of(request)[6:].split("-"))
        part = data[first : last + 1]
        extent = {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{len(data)}"}
        packed = {"Content-Encoding": "gzip"} if data.startswith(b"\x1f\x8b") else {}
        return Response(part, 206, extent | packed | dict(headers))

    def _listed(self, request):
        start = request.args.get("prefix", "")
        return sorted(item for item in self.objects.items() if item[0].startswith(start))


def _range_of(request):
    return request.headers.get("x-ms-range") or request.headers.get("Range")


def _mark(data):
    return str(int(hashlib.sha256(data).hexdigest()[:12], 16))


class S3(Store):
    scheme = "s3"

    def __init__(self):
        import boto3
        from moto.server import DomainDispatcherApplication, create_backend_app

        super().__init__()
        self._moto = DomainDispatcherApplication(create_backend_app)
        self._client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=self.url,
            aws_access_key_id="test",
            aws_secret_access_key=SECRET,
        )
        self.settings = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }

    def reset(self):
        keys = getattr(self, "objects", ())
        super().reset()
        self._client.create_bucket(Bucket="box")
        for key in keys:
            self._client.delete_object(Bucket="box", Key=key)
        self.requests.clear()

    def put(self, *keys, data=b"some text"):
        super().put(*keys, data=data)
        for key in keys:
            self._client.put_object(Bucket="box", Key=key, Body=data)

    def failure(self, status):
        code = "AccessDenied" if status == 403 else "Teapot"
        return Response(f"<Error><Code>{code}</Code><Message>{SECRET}</Message></Error>", status)

    def answer(self, request):
        return self._moto


class Google(Store):
    scheme = "gs"

    @property
    def settings(self):
        return {"STORAGE_EMULATOR_HOST": self.url}

    def answer(self, request):
        bucket, is_of_objects, key = request.path.partition("/b/")[2].partition("/o")
        key = key[1:]
        if bucket != "box" or (key and key not in self.objects):
            return self.failure(404)
        if request.args.get("alt") == "media":
            return self._content(request, self.objects[key])
        if key:
            said = self._details(key, self.objects[key])
        elif is_of_objects:
            said = {"items": [self._details(*item) for item in self._listed(request)]}
        else:
            said = {"name": bucket}
        return Response(json.dumps(said), content_type="application/json")

    def _details(self, key, data):
        return {"bucket": "box", "name": key, "size": str(len(data)), "generation": _mark(data)}


class Azure(Store):
    scheme = "az"

    @property
    def settings(self):
        where = f"BlobEndpoint={self.url}/account;SharedAccessSignature=sv=2026&sig={SECRET}"
        return {"AZURE_STORAGE_CONNECTION_STRING": where}

    def answer(self, request):
        path = request.environ["RAW_URI"].partition("?")[0]
        container, _, key = unquote(path).removeprefix("/account/").partition("/")
        if container != "box" or (key and key not in self.objects):
            code = "BlobNotFound" if container == "box" else "ContainerNotFound"
            return Response(b"", 404, {"x-ms-error-code": code})
        if request.args.get("comp") == "list":
            blobs = "".join(self._details(*item) for item in self._listed(request))
            return Response(
                f'<EnumerationResults ContainerName="box"><Blobs>{blobs}</Blobs>'
                "<NextMarker/></EnumerationResults>",
                content_type="application/xml",
            )
        data = self.objects.get(key, b"")
        headers = {"ETag": f'"{_mark(data)}"', "Last-Modified": DATE, "x-ms-blob-type": "BlockBlob"}
        if key and request.method == "GET":
            return self._content(request, data, headers)
        return Response(data, headers=headers)

    def _details(self, key, data):
        return (
            f"<Blob><Name>{escape(key)}</Name><Properties><Last-Modified>{DATE}</Last-Modified>"
            f"<Etag>{_mark(data)}</Etag><Content-Length>{len(data)}</Content-Length>"
            "<BlobType>BlockBlob</BlobType></Properties></Blob>"
        )
