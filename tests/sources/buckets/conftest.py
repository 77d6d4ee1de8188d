import socket

import pytest

LIBRARIES = {"S3": ("moto", "s3fs"), "Google": ("gcsfs",), "Azure": ("adlfs",)}


@pytest.fixture(autouse=True)
def only_loopback(own_environment, monkeypatch, tmp_path):
    """No library looks for a metadata service, and none could reach one."""
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "absent"))
    for name in ("NO_GCE_CHECK", "GCSFS_NO_TELEMETRY", "AZURE_STORAGE_ANON"):
        monkeypatch.setenv(name, "true")
    monkeypatch.chdir(tmp_path)
    others = []

    def guarded(call, host_of):
        def checked(*arguments, **options):
            if (host := host_of(*arguments)) != "127.0.0.1":
                others.append(host)
                raise OSError("not loopback")
            return call(*arguments, **options)

        return checked

    monkeypatch.setattr(socket, "getaddrinfo", guarded(socket.getaddrinfo, lambda host, *_: host))
    monkeypatch.setattr(
        socket.socket, "connect", guarded(socket.socket.connect, lambda _, address: address[0])
    )
    yield
    assert not others


@pytest.fixture(scope="session")
def running():
    stores = {}
    yield stores
    for store in stores.values():
        store.close()


@pytest.fixture(params=LIBRARIES)
def store(request, running, only_loopback, monkeypatch):
    for library in ("flask", *LIBRARIES[request.param]):
        pytest.importorskip(library)
    import cloud_stores

    if request.param not in running:
        running[request.param] = getattr(cloud_stores, request.param)()
    store = running[request.param]
    store.reset()
    for name, value in store.settings.items():
        monkeypatch.setenv(name, value)
    return store
