"""What runs on a node: Ignition, units, containerd and kubelet."""

import json
import os
import re
import resource
import shlex
import shutil
import tempfile
from pathlib import Path

from . import images, tools
from .process import run, start, wait_for
from .sandbox import NODE_ADDRESS, STATE

KUBELET_STATUS = "http://127.0.0.1:10255"
FILE_CHECK_SECONDS = 3
CTR = ["ctr", "--namespace", "k8s.io"]


def ignite(config: str) -> Path:
    """Has Ignition write `config` under a new root, which it returns."""
    work = Path(tempfile.mkdtemp(dir=STATE))
    root = work / "root"
    (work / "config.ign").write_text(config)
    # Debian's build always relabels what it wrote, and there is no SELinux here.
    (root / "etc/selinux").mkdir(parents=True)
    (root / "etc/selinux/config").write_text("SELINUXTYPE=targeted\n")
    (work / "setfiles").write_text("#!/bin/sh\ncat >/dev/null\n")
    (work / "setfiles").chmod(0o755)
    for stage in ["fetch-offline", "files"]:
        run(
            *(tools.IGNITION, "-platform", "file", "-stage", stage, "-root", root, "-log-to-stdout"),
            *("-config-cache", work / "cache", "-state-file", work / "state", "-neednet", work / "neednet"),
            env={"IGNITION_CONFIG_FILE": str(work / "config.ign"), "PATH": f"{work}:{os.environ['PATH']}"},
        )
    return root


def install_files(root: Path) -> None:
    """Replaces each file by a rename, changed or not, as the Machine Config Operator does."""
    for source in sorted([*root.glob("etc/kube*"), *root.glob("etc/kube*/**/*")]):
        target = "/" / source.relative_to(root)
        if source.is_dir():
            target.mkdir(exist_ok=True)
            shutil.copymode(source, target)
        else:
            hidden = target.with_name(f".{target.name}")
            run("cp", "--preserve=mode,ownership", source, hidden)
            hidden.replace(target)


def remove_files() -> None:
    run("find", "/etc/kubernetes", "/etc/kube-apiserver-proxy", "-mindepth", "1", "-delete")


def run_unit_commands(unit: Path, key: str) -> None:
    """Runs the unit's `ExecStart` or `ExecStop` lines. Here even those that systemd lets fail must succeed."""
    for command in re.findall(rf"^{key}=-?(.*)$", unit.read_text(), re.MULTILINE):
        run(*shlex.split(command))


def start_containerd(*archives: Path) -> None:
    config = STATE / "containerd.toml"
    config.write_text(f"""
        version = 2
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{images.PAUSE}"
        disable_apparmor = true
        # Lowering the score needs CAP_SYS_RESOURCE, which the machine may withhold.
        restrict_oom_score_adj = true
    """)
    start("containerd", "containerd", "--config", config)
    wait_for("containerd", lambda: run(*CTR, "version"))
    for archive in [images.pause(), *archives]:
        run(*CTR, "images", "import", archive)


def start_kubelet(kubeconfig: Path) -> None:
    settings = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "staticPodPath": "/etc/kubernetes/manifests",
        "fileCheckFrequency": f"{FILE_CHECK_SECONDS}s",
        "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
        "address": "127.0.0.1",
        "readOnlyPort": 10255,
        "authentication": {"anonymous": {"enabled": False}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        # Take the machine as it is, and change nothing on it.
        "cgroupDriver": "cgroupfs",
        "evictionHard": {"memory.available": "1Mi"},
        "failCgroupV1": False,
        "failSwapOn": False,
        "imageGCHighThresholdPercent": 100,
        "makeIPTablesUtilChains": False,
        "maxOpenFiles": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
        "oomScoreAdj": 0,
        "protectKernelDefaults": True,
    }
    config = STATE / "kubelet.json"
    config.write_text(json.dumps(settings))
    start("kubelet", "kubelet", "--config", config, "--kubeconfig", kubeconfig, "--node-ip", NODE_ADDRESS, "-v2")


def container_process(program: str) -> Path | None:
    """The /proc directory of the `program` that is PID 1 of a container, if one is running."""
    for line in run(*CTR, "tasks", "list").splitlines()[1:]:
        _, pid, state = line.split()
        process = Path("/proc", pid)
        if state == "RUNNING" and Path(os.readlink(process / "exe")).name == program:
            return process
    return None
