"""etcd and kube-apiserver, in the control plane's network."""

import contextlib
import json
import secrets
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .process import DEADLINE, Argument, run, start, wait_for
from .sandbox import IN_CONTROL_PLANE, SERVER_ADDRESSES, STATE

AUTHORITY = STATE / "ca.crt"
TOKEN = secrets.token_hex(16)
SERVER_NAME = "api.cluster.test"
ETCD = "http://127.0.0.1:2379"
# How long a server that is shutting down fails /readyz but still serves. Three checks must fit into it.
SHUTDOWN_DELAY = "25s"


def start_etcd_and_make_keys(*other_addresses: str) -> None:
    """The servers' certificate is also valid for `other_addresses`."""
    names = [f"DNS:{SERVER_NAME}", *(f"IP:{address}" for address in [*SERVER_ADDRESSES, *other_addresses])]
    request = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    run(*request, "-subj", "/CN=authority", "-keyout", STATE / "ca.key", "-out", AUTHORITY)
    run(
        *request,
        *("-subj", "/CN=server", "-keyout", STATE / "server.key", "-out", STATE / "server.crt"),
        *("-CA", AUTHORITY, "-CAkey", STATE / "ca.key"),
        *("-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={','.join(names)}"),
    )
    run("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", STATE / "accounts.key")
    (STATE / "tokens.csv").write_text(f"{TOKEN},admin,1,system:masters\n")
    urls = [f"--listen-client-urls={ETCD}", f"--advertise-client-urls={ETCD}"]
    start("etcd", *IN_CONTROL_PLANE, "etcd", f"--data-dir={STATE}/etcd", *urls)


def kubeconfig(endpoint: str) -> Path:
    """An administrator's kubeconfig for `HOST:PORT`."""
    cluster = {"server": f"https://{endpoint}", "certificate-authority": str(AUTHORITY)}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": TOKEN}}],
    }
    path = STATE / f"{endpoint.replace(':', '_')}.kubeconfig"
    if not path.exists():
        path.write_text(json.dumps(config))
    return path


def kubectl(endpoint: str, *arguments: Argument, stdin: str = "") -> str:
    return run("kubectl", "--kubeconfig", kubeconfig(endpoint), "--request-timeout=60s", *arguments, stdin=stdin)


class ApiServer:
    """One kube-apiserver, which starts at once."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.endpoint = f"{address}:6443"
        self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        flags = {
            "advertise-address": self.address,
            "authorization-mode": "RBAC",
            "bind-address": self.address,
            "etcd-servers": ETCD,
            "service-account-issuer": "https://issuer.invalid",
            "service-account-key-file": STATE / "accounts.key",
            "service-account-signing-key-file": STATE / "accounts.key",
            "service-cluster-ip-range": "10.98.0.0/24",
            "shutdown-delay-duration": SHUTDOWN_DELAY,
            "shutdown-watch-termination-grace-period": "2s",
            "tls-cert-file": STATE / "server.crt",
            "tls-private-key-file": STATE / "server.key",
            "token-auth-file": STATE / "tokens.csv",
            # So that pods are judged as in a real cluster, where nodes run privileged ones.
            "allow-privileged": "true",
        }
        arguments = [f"--{name}={value}" for name, value in flags.items()]
        return start(f"apiserver-{self.address}", *IN_CONTROL_PLANE, "kube-apiserver", *arguments)

    def wait_until_ready(self) -> None:
        wait_for(f"{self.endpoint} to be ready", lambda: kubectl(self.endpoint, "get", "--raw", "/readyz"))

    def shut_down(self) -> None:
        self._process.terminate()
        self._process.wait(DEADLINE)

    def start_again(self) -> None:
        self._process = self._start()
        self.wait_until_ready()

    @contextlib.contextmanager
    def black_holed(self) -> Iterator[None]:
        """No packet of this server reaches the node: no reply, no reset and no ICMP error."""
        rule = ["from", self.address, "blackhole"]
        run(*IN_CONTROL_PLANE, "ip", "rule", "add", *rule)
        yield
        run(*IN_CONTROL_PLANE, "ip", "rule", "delete", *rule)
