"""Images made from Debian's programs, since none can be pulled."""

import hashlib
import io
import json
import os
import re
import struct
import tarfile
from pathlib import Path

from . import tools
from .process import run
from .sandbox import STATE

PAUSE = "localhost/pause:test"
HAPROXY = "localhost/haproxy:test"
# `setcap cap_net_bind_service=ep`, as in OpenShift's router image. A container that lacks the capability
# cannot even start a program with this mark.
ROUTER_CAPABILITY = struct.pack("<5I", 0x02000001, 1 << 10, 0, 0, 0).decode()


def pause() -> Path:
    return _archive(PAUSE, {"pause": (tools.ROOT / "debian/usr/bin/catatonit").read_bytes()}, ["/pause", "-P"])


def haproxy() -> Path:
    program = tools.ROOT / "debian/usr/sbin/haproxy"
    files = {"usr/sbin/haproxy": program.read_bytes()}
    for arrow, library in re.findall(r"(=> )?(/\S+) \(", run("ldd", program)):
        # The dynamic loader is the one that is listed without an arrow, and it must keep its place.
        files[f"usr/lib/{Path(library).name}" if arrow else library.lstrip("/")] = Path(library).read_bytes()
    # Like the router image's, the entrypoint is not HAProxy.
    return _archive(HAPROXY, files, ["/usr/bin/openshift-router"])


def _archive(name: str, files: dict[str, bytes], entrypoint: list[str]) -> Path:
    """Writes an image in the format of `docker save`."""
    layer = _tar(files)
    machine = os.uname().machine
    config = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine),
        "os": "linux",
        "config": {"Entrypoint": entrypoint, "Env": ["PATH=/usr/sbin:/usr/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
    documents = {"config.json": json.dumps(config).encode(), "manifest.json": json.dumps(manifest).encode()}
    path = STATE / f"{Path(name).name}.tar"
    path.write_bytes(_tar({"layer.tar": layer, **documents}))
    return path


def _tar(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, contents in files.items():
            entry = tarfile.TarInfo(path)
            entry.mode, entry.size = 0o755, len(contents)
            if path == "usr/sbin/haproxy":
                entry.pax_headers = {"SCHILY.xattr.security.capability": ROUTER_CAPABILITY}
            archive.addfile(entry, io.BytesIO(contents))
    return buffer.getvalue()
