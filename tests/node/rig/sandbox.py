"""Private mount, PID, network, cgroup, UTS and IPC namespaces. When their first process ends, all of it is gone.

kubelet writes machine-wide sysctls and may probe cloud metadata, so it must never start anywhere else.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from . import cgroups, tools
from .process import CannotRun, Failure, expect, run

HOSTNAME = "test-node"
STATE = Path("/run/rig")
# The test runs in the node's network. One cable joins it to the control plane's, and there is no route out.
NODE_ADDRESS = "10.99.0.1"
SERVER_ADDRESSES = ["10.99.0.2", "10.99.0.3"]
# `ip netns exec` would mount /sys again and so hide the control groups.
IN_CONTROL_PLANE = ["nsenter", "--net=/run/netns/control-plane"]

UNSHARE = ["unshare", "--mount", "--pid", "--net", "--uts", "--ipc", "--kill-child", "--mount-proc"]
PASSED_ON = ["BUTANE_RS", "SHARED"]
KUBELET_SYSCTLS = {
    "kernel/keys/root_maxbytes": 25_000_000,
    "kernel/keys/root_maxkeys": 1_000_000,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
}


def main(inside: Callable[[], int], prepare: Callable[[Path], None] = lambda _: None) -> NoReturn:
    """Calls `prepare` with a scratch directory, then runs this program again in the sandbox, to call `inside`."""
    try:
        if "RIG_LOGS" in os.environ:
            _isolate()
            sys.exit(inside())
        _check_machine()
        tools.install()
        sys.exit(_enter(prepare))
    except CannotRun as reason:
        print(f"skipped: {sys.argv[0]} cannot run on this machine: {reason}")
        sys.exit(0)
    except Failure as failure:
        sys.exit(f"FAILED: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)


def _check_machine() -> None:
    if sys.platform != "linux" or os.geteuid() != 0:
        raise CannotRun("it needs root on Linux")
    try:
        run(*UNSHARE, "--cgroup", "true")
    except (Failure, FileNotFoundError) as error:
        raise CannotRun(f"it cannot make namespaces: {error}") from None


def _enter(prepare: Callable[[Path], None]) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with cgroups.subtree() as groups, tempfile.TemporaryDirectory(prefix="butane-rs-node-") as directory:
        scratch = Path(directory)
        prepare(scratch)
        environment = {name: os.path.abspath(os.environ[name]) for name in PASSED_ON if os.environ.get(name)}
        environment |= {"RIG_LOGS": str(scratch), "RIG_TOOLS": str(tools.ROOT), "HOME": str(STATE)}
        environment["LD_LIBRARY_PATH"] = str(tools.LIBRARIES)
        environment["PATH"] = f"{tools.PATH}:{os.environ['PATH']}:/usr/sbin:/sbin"
        # A cgroup namespace is rooted where its maker is, so PID 1 joins the new groups first.
        join = "".join(f"echo 0 >'{group}/cgroup.procs' && " for group in groups) + 'exec unshare --cgroup "$@"'
        command = [*UNSHARE, "sh", "-c", join, "sh", "catatonit", "--", sys.executable, "-u", *sys.argv]
        with subprocess.Popen(command, env=environment) as sandbox:
            try:
                status = sandbox.wait()
            finally:
                sandbox.kill()
        if status != 0:
            print(f"the servers' logs are in {shutil.copytree(scratch, f'{scratch}-logs')}", file=sys.stderr)
    return status


def _isolate() -> None:
    is_new = os.getppid() == 1 and Path("/proc/1/comm").read_text() == "catatonit\n" and not run("ip", "route")
    expect(is_new, "RIG_LOGS is set, but these are not the sandbox's namespaces; unset it")
    socket.sethostname(HOSTNAME)
    _isolate_files()
    cgroups.remount()
    _isolate_sysctls()
    # Containers need shared mounts. unshare made them private first, so they are shared with nothing outside.
    run("mount", "--make-rshared", "/")
    _connect_networks()


def _isolate_files() -> None:
    for directory in ["/run", "/dev/shm"]:
        run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", directory)
    for name in ["etc", "opt", "usr", "var"]:
        upper, work = STATE / "overlay" / name, STATE / "overlay" / f"{name}.work"
        upper.mkdir(parents=True)
        work.mkdir()
        try:
            run("mount", "-t", "overlay", "-o", f"lowerdir=/{name},upperdir={upper},workdir={work}", "none", f"/{name}")
        except Failure as error:
            raise CannotRun(f"it cannot mount an overlay: {error}") from None
    # Empty, whatever the machine has there. Besides, containerd's own overlays cannot lie on ours.
    for directory in ["/etc/kube-apiserver-proxy", "/etc/kubernetes", "/var/lib/containerd", "/var/lib/kubelet"]:
        Path(directory).mkdir(exist_ok=True)
        run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", directory)
    for file, text in {
        "/etc/resolv.conf": f"nameserver {NODE_ADDRESS}\n",
        "/etc/hosts": "127.0.0.1 localhost\n",
    }.items():
        Path(file).unlink(missing_ok=True)
        Path(file).write_text(text)


def _isolate_sysctls() -> None:
    """Shows kubelet private files with the values that it wants, and makes the rest read-only."""
    run("mount", "--bind", "-o", "ro", "/proc/sys", "/proc/sys")
    for name, value in KUBELET_SYSCTLS.items():
        copy = STATE / name.replace("/", ".")
        copy.write_text(f"{value}\n")
        run("mount", "--bind", copy, f"/proc/sys/{name}")


def _connect_networks() -> None:
    run("ip", "netns", "add", "control-plane")
    run("ip", "link", "add", "eth0", "type", "veth", "peer", "name", "eth0", "netns", "control-plane")
    for enter, addresses in [([], [NODE_ADDRESS]), (IN_CONTROL_PLANE, SERVER_ADDRESSES)]:
        for address in addresses:
            run(*enter, "ip", "address", "add", f"{address}/24", "dev", "eth0")
        for link in ["lo", "eth0"]:
            run(*enter, "ip", "link", "set", link, "up")
