"""The programs of a node and a control plane, from Debian and conda-forge.

They are unpacked into a cache, because installing them would start their services on this machine.
"""

import fcntl
import hashlib
import os
import shutil
from pathlib import Path

from .process import CannotRun, expect, run

DEBIAN = ["catatonit", "containerd", "dnsmasq-base", "haproxy", "ignition", "runc", "tinyproxy-bin"]
CONDA = ["etcd", "kubernetes-client=1.34", "kubernetes-node=1.34", "kubernetes-server=1.34"]
# Everyday commands and their packages, which are installed if the machine lacks them.
EVERYDAY = {"ip": "iproute2", "jq": "jq", "openssl": "openssl", "systemd-analyze": "systemd"}
DOWNLOAD_DEADLINE = 1800

_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
_key = hashlib.sha256(" ".join(DEBIAN + CONDA).encode()).hexdigest()[:12]
ROOT = Path(os.environ.get("RIG_TOOLS") or _cache / "butane-rs" / f"node-tools-{_key}")
PATH = f"{ROOT}/conda/bin:{ROOT}/debian/usr/bin:{ROOT}/debian/usr/sbin"
IGNITION = ROOT / "debian/usr/lib/dracut/modules.d/30ignition/ignition"
LIBRARIES = ROOT / f"debian/usr/lib/{os.uname().machine}-linux-gnu"


def install() -> None:
    if not shutil.which("apt-get"):
        raise CannotRun("it takes its programs from Debian, and there is no apt-get")
    ROOT.mkdir(parents=True, exist_ok=True)
    with (ROOT / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if missing := [package for command, package in EVERYDAY.items() if not shutil.which(command)]:
            _apt_install(*missing)
        if not (ROOT / "complete").exists():
            print(f"fetching programs into {ROOT}", flush=True)
            _fetch()
            (ROOT / "complete").touch()


def _fetch() -> None:
    expect(shutil.which("micromamba"), "install micromamba, which fetches etcd and Kubernetes from conda-forge")
    downloads = ROOT / "downloads"
    (downloads / "partial").mkdir(parents=True, exist_ok=True)
    _apt_install("--download-only", "--reinstall", "-o", f"Dir::Cache::archives={downloads}", *DEBIAN)
    for package in downloads.glob("*.deb"):
        run("dpkg", "--extract", package, ROOT / "debian")
    create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix", f"{ROOT}/conda"]
    run(*create, *CONDA, env={"MAMBA_ROOT_PREFIX": str(downloads)}, timeout=DOWNLOAD_DEADLINE)
    shutil.rmtree(downloads)


def _apt_install(*arguments: str) -> None:
    apt = ["apt-get", "--quiet", "--yes", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300"]
    run(*apt, "update", timeout=DOWNLOAD_DEADLINE)
    run(*apt, "install", *arguments, env={"DEBIAN_FRONTEND": "noninteractive"}, timeout=DOWNLOAD_DEADLINE)
