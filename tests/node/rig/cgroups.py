"""A subtree of control groups for the sandbox, which kubelet then takes for the whole machine's."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from .process import CannotRun, run, wait_for

ROOT = Path("/sys/fs/cgroup")
KUBELET_NEEDS = {"cpu", "cpuset", "memory", "pids"}


@contextlib.contextmanager
def subtree() -> Iterator[list[Path]]:
    """New groups, one in each hierarchy. Their processes must be ending when the block does."""
    groups: list[Path] = []
    try:
        for parent in [_v2_parent()] if _is_v2() else _v1_parents():
            group = parent / f"butane-rs-node-{os.getpid()}"
            try:
                group.mkdir()
            except OSError as error:
                raise CannotRun(f"it cannot make a control group: {error}") from None
            groups.append(group)
            # A v1 cpuset takes no process until it has CPUs and memory.
            for name in ["cpuset.cpus", "cpuset.mems"]:
                if not _is_v2() and (group / name).exists():
                    (group / name).write_text((parent / name).read_text())
        yield groups
    finally:
        wait_for("the sandbox's control groups to empty", lambda: all(map(_remove, groups)))


def remount() -> None:
    """Inside the cgroup namespace: hides the machine's hierarchies behind our subtree."""
    is_v2 = _is_v2()
    run("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", ROOT)
    if is_v2:
        run("mount", "-t", "cgroup2", "cgroup2", ROOT)
        # A group that hands controllers to its children may hold no process itself.
        (ROOT / "init").mkdir()
        for pid in (ROOT / "cgroup.procs").read_text().split():
            (ROOT / "init/cgroup.procs").write_text(pid)
        return
    for controllers in filter(None, _memberships()):
        directory = ROOT / controllers.removeprefix("name=")
        directory.mkdir()
        options = f"none,{controllers}" if controllers.startswith("name=") else controllers
        run("mount", "-t", "cgroup", "-o", options, "cgroup", directory)


def _is_v2() -> bool:
    return (ROOT / "cgroup.controllers").exists()


def _memberships() -> dict[str, str]:
    """This process's group in each hierarchy, by the hierarchy's controllers. That of v2 has none."""
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return {controllers: path.lstrip("/") for _, controllers, path in lines}


def _v1_parents() -> list[Path]:
    """The caller's own groups, so that its limits still apply."""
    mounts = {ROOT / (name.removeprefix("name=") or "unified"): path for name, path in _memberships().items()}
    return [mount / path for mount, path in mounts.items() if mount.name != "unified" or mount.exists()]


def _v2_parent() -> Path:
    """The group nearest to the caller's whose children get the controllers that kubelet needs."""
    own = Path(_memberships()[""])
    for group in [own, *own.parents]:
        if KUBELET_NEEDS <= set((ROOT / group / "cgroup.subtree_control").read_text().split()):
            return ROOT / group
    needs = ", ".join(sorted(KUBELET_NEEDS))
    raise CannotRun(f"no control group above it delegates {needs}; try `systemd-run --scope -p Delegate=yes`")


def _remove(group: Path) -> bool:
    for directory, _, _ in os.walk(group, topdown=False):
        os.rmdir(directory)
    return True
