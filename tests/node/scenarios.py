"""One node's life, in order. Each scenario starts where the one before it ended."""

import itertools
import json
import os
import re
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

from rig import clients, control_plane, images, node
from rig.control_plane import AUTHORITY, SERVER_NAME, ApiServer, kubectl
from rig.process import Failure, expect, run, start, wait_for
from rig.sandbox import HOSTNAME, NODE_ADDRESS, SERVER_ADDRESSES, STATE

RELAY_IMAGE = "localhost/kube-apiserver-proxy:test"
RELAY_ARCHIVE = "relay.oci.tar"
RELAY, HAPROXY = "kube-apiserver-proxy", "haproxy"

LISTEN = "172.20.0.1:6443"
LOW_IPV6_LISTEN = "[fd00::1]:443"
# The second server goes by its name, so that each engine has to resolve it from inside its container.
UPSTREAMS = [f"--upstream={SERVER_ADDRESSES[0]}:6443", f"--upstream={SERVER_NAME}:6443"]
CONFIG_DIRECTORY = "etc/kube-apiserver-proxy"
UNIT = "etc/systemd/system/kube-apiserver-proxy-address.service"
METRICS = "http://127.0.0.1:6444/metrics"
LONGEST_RECOVERY = 30
NET_BIND_SERVICE = 1 << 10


def run_all() -> int:
    control_plane.start_etcd_and_make_keys("172.20.0.1", "fd00::1")
    first, second = servers = [ApiServer(address) for address in SERVER_ADDRESSES]
    dns = ["--no-resolv", "--no-hosts", "--local=/#/", f"--host-record={SERVER_NAME},{second.address}"]
    start("dnsmasq", "dnsmasq", "--no-daemon", "--conf-file=/dev/null", *dns)
    node.start_containerd(Path(os.environ["RIG_LOGS"], RELAY_ARCHIVE), images.haproxy())
    for server in servers:
        server.wait_until_ready()

    step("the MachineConfig CRD", lambda: install_crd(first))
    step("haproxy -c accepts each form of its config", check_haproxy_configs)
    step("a new node starts the relay", lambda: boot(first))
    step("relay: a server shuts down", lambda: graceful_shutdown(second, first))
    step("relay: a server is black-holed", lambda: black_hole(second, first))
    step("relay: the upstream changes", lambda: change_upstream(first, second))
    step("HAProxy takes the relay's place", lambda: switch_to_haproxy(first, second))
    step("HAProxy: a server shuts down", lambda: graceful_shutdown(second, first))
    step("HAProxy: a server is black-holed", lambda: black_hole(second, first))
    step("relay: IPv6, port 443 and an HTTP proxy", lambda: tunnel_from_a_low_port(first, second))
    return 0


def step(name: str, scenario: Callable[[], str]) -> None:
    print(f"{name} ... ", end="")
    print(scenario())


def install_crd(api: ApiServer) -> str:
    if "SHARED" not in os.environ:
        return "skipped: it is not in this repository and SHARED is unset, so Ignition gets the output of --raw"
    kubectl(api.endpoint, "apply", "--server-side", "-f", Path(os.environ["SHARED"], "node/machineconfig-crd.yaml"))
    wait_for("the CRD to be served", lambda: kubectl(api.endpoint, "get", "machineconfigs", "-o", "json"))
    return "ok"


def generate(*flags: str) -> str:
    # Debian's Ignition reads specs up to 3.3, and later releases write 3.4.
    return run(os.environ["BUTANE_RS"], "apiserver-proxy", "--strict", "--release=4.13", *flags)


def check_haproxy_configs() -> str:
    ca = f"--health-ca={AUTHORITY}"
    upstreams = [["10.99.0.2:6443"], [f"{SERVER_NAME}.:443", "[fd00::2]:6443", "absent_name.test:6443"]]
    addresses = [[], [f"--listen={LOW_IPV6_LISTEN}", "--admin=[::1]:6444"]]
    checks = [[], [ca], [ca, "--health-server-name=api"], ["--health-path=/livez?exclude=etcd&a=$B,%20(;)"]]
    checks += [["--health-check=tcp"], ["--health-check=none"]]
    forms = list(itertools.product(upstreams, addresses, checks))
    for hosts, address, check in forms:
        flags = ["--engine=haproxy", "--image=haproxy", *(f"--upstream={host}" for host in hosts), *address, *check]
        root = node.ignite(generate("--raw", *flags))
        node.install_files(root)
        # -dW makes warnings fatal, but the name that does not resolve is meant to get one.
        run("haproxy", "-c", *(["-dW"] if len(hosts) == 1 else []), "-f", f"/{CONFIG_DIRECTORY}/haproxy.cfg")
    node.remove_files()
    return f"ok: {len(forms)} configs"


def provision(api: ApiServer, *flags: str) -> Path:
    """Generates a MachineConfig, passes it through the API server, and returns the root that Ignition wrote."""
    if "SHARED" in os.environ:
        apply = ["apply", "--server-side", "--validate=strict", "-f", "-", "-o", "jsonpath={.spec.config}"]
        root = node.ignite(kubectl(api.endpoint, *apply, stdin=generate(*flags)))
    else:
        root = node.ignite(generate("--raw", *flags))
    # It exits with 0 after some complaints, such as a misspelt key.
    complaints = run("sh", "-c", 'systemd-analyze verify --man=no --recursive-errors=no "$0" 2>&1', root / UNIT)
    expect(not complaints, f"systemd-analyze: {complaints}")
    presets = (root / "etc/systemd/system-preset/20-ignition.preset").read_text()
    expect(f"enable {Path(UNIT).name}" in presets, "the unit is not enabled")
    return root


def boot(api: ApiServer) -> str:
    root = provision(api, f"--image={RELAY_IMAGE}", *UPSTREAMS)
    node.install_files(root)
    exercise_unit(root / UNIT, "172.20.0.1/32")
    # As on a real node, kubelet's own way to the API is the pod that it has yet to start.
    node.start_kubelet(control_plane.kubeconfig(LISTEN))
    check_pod(RELAY, RELAY_IMAGE, capabilities=0)
    return "ok"


def exercise_unit(unit: Path, address: str) -> None:
    """Leaves the unit started."""

    def network() -> str:
        return run("ip", "address", "show", "lo") + run("ip", "route") + run("ip", "-6", "route", "show", "dev", "lo")

    before = network()
    expect(address not in before, f"{address} exists before its unit starts")
    node.run_unit_commands(unit, "ExecStart")
    node.run_unit_commands(unit, "ExecStop")
    expect(network() == before, f"the stopped unit leaves something behind:\n{network()}")
    # Twice, because the platform may have a unit of its own for the same address.
    node.run_unit_commands(unit, "ExecStart")
    node.run_unit_commands(unit, "ExecStart")
    expect(address in network(), f"the unit did not add {address}")


def check_pod(program: str, image: str, capabilities: int) -> None:
    """kubectl works through the pod, kubelet reports it through itself, and it has the privileges it should."""

    def running_pod() -> str | None:
        pod = json.loads(kubectl(LISTEN, "-n", "kube-system", "get", "pod", f"{RELAY}-{HOSTNAME}", "-o", "json"))
        statuses = [status for status in pod["status"].get("containerStatuses", []) if status["image"] == image]
        if not any(status["ready"] for status in statuses):
            return None
        expect(statuses[0]["restartCount"] == 0, "the container has restarted")
        return str(pod["metadata"]["annotations"]["kubernetes.io/config.hash"])

    uid = wait_for(f"the mirror pod of {image} to be ready", running_pod)
    probe = rf'prober_probe_total{{.*pod_uid="{uid}",probe_type="Liveness",result="successful"'
    wait_for("a liveness probe to pass", lambda: re.search(probe, fetch(f"{node.KUBELET_STATUS}/metrics/probes")))
    check_privileges(wait_for(program, lambda: node.container_process(program)), capabilities)


def check_privileges(process: Path, capabilities: int) -> None:
    status = dict(re.findall(r"^(\w+):\s*(\S+)", (process / "status").read_text(), re.MULTILINE))
    wanted = {"Uid": "1001", "Gid": "1001", "NoNewPrivs": "1", "Seccomp": "2", "CapBnd": f"{capabilities:016x}"}
    found = {key: status[key] for key in wanted}
    expect(found == wanted, f"the proxy runs with {found}, not {wanted}")
    for mount in ["/", f"/{CONFIG_DIRECTORY}"]:
        expect(re.search(rf" {mount} \S+ ro,", (process / "mounts").read_text()), f"{mount} is not read-only")


def graceful_shutdown(leaving: ApiServer, staying: ApiServer) -> str:
    clients.connect_to(leaving.endpoint, LISTEN).close()
    with clients.request_loop(LISTEN) as tally:
        both = {leaving.endpoint, staying.endpoint}
        wait_for("answers from both servers", lambda: {answer.server for answer in tally.answers} == both)
        leaving.shut_down()
        tally.wait_for_answers(20)
    expect(not tally.failures, f"{len(tally.failures)} requests failed: {set(tally.failures.values())}")
    leaving.start_again()
    return f"ok: none of {len(tally.answers)} requests failed"


def black_hole(lost: ApiServer, staying: ApiServer) -> str:
    # Like kubelet's, this connection is open when its server vanishes. Only the proxy can end the wait.
    stranded, spared = clients.connect_to(lost.endpoint, LISTEN), clients.connect_to(staying.endpoint, LISTEN)
    with clients.request_loop(LISTEN) as tally:
        tally.wait_for_answers(5)
        with lost.black_holed():
            cut = time.monotonic()
            expect(not answers(stranded), "the black-holed server answered")
            released = time.monotonic() - cut
            wait_for(f"{LONGEST_RECOVERY} s to pass", lambda: time.monotonic() > cut + LONGEST_RECOVERY)
            tally.wait_for_answers(20)
    # A request that tries the lost server first waits for the 3 s of that dial. So may a rare one on a busy machine.
    delayed = [answer for answer in tally.answers if answer.answered - answer.asked >= 3]
    recovered = max([cut, *(answer.answered for answer in delayed), *tally.failures]) - cut
    deadline = cut + LONGEST_RECOVERY
    expect(released < LONGEST_RECOVERY, f"an open connection hung for {released:.1f} s")
    expect(all(ended < deadline for ended in tally.failures), f"requests still fail: {set(tally.failures.values())}")
    expect(sum(answer.asked > deadline for answer in delayed) <= 2, "requests still wait for the lost server")
    expect(answers(spared), "a connection to the healthy server was cut")
    return f"ok: an open connection was closed after {released:.1f} s, and the loop recovered in {recovered:.1f} s"


def change_upstream(old: ApiServer, new: ApiServer) -> str:
    held, process = clients.connect_to(old.endpoint, LISTEN), node.container_process(RELAY)
    root = provision(old, f"--image={RELAY_IMAGE}", f"--upstream={new.endpoint}")
    clients.connect_to(new.endpoint, LISTEN).close()
    with clients.request_loop(LISTEN) as tally:
        node.install_files(root)
        written = time.monotonic()
        wait_for("the reload", lambda: "config_reloads_total 1" in fetch(METRICS))
        reloaded = time.monotonic()
        # The manifest was replaced too, with the same bytes. Give kubelet time to read it on its schedule.
        wait_for("kubelet to look again", lambda: time.monotonic() > written + 2 * node.FILE_CHECK_SECONDS)
        tally.wait_for_answers(20)
    reached = {answer.server for answer in tally.answers if answer.asked > reloaded}
    expect(reached == {new.endpoint}, f"new connections reach {reached}")
    expect(not tally.failures, f"{len(tally.failures)} requests failed: {set(tally.failures.values())}")
    expect(answers(held), "an open connection was cut")
    expect(process and node.container_process(RELAY) == process, "the pod restarted")
    return f"ok: in {reloaded - written:.1f} s, with no restart, and none of {len(tally.answers)} requests failed"


def switch_to_haproxy(api: ApiServer, other: ApiServer) -> str:
    verified = [f"--health-ca={AUTHORITY}", f"--health-server-name={SERVER_NAME}"]
    root = provision(api, "--engine=haproxy", f"--image={images.HAPROXY}", *UPSTREAMS, *verified)
    seconds = replace_pod(root, RELAY)
    check_pod(HAPROXY, images.HAPROXY, NET_BIND_SERVICE)
    clients.connect_to(other.endpoint, LISTEN).close()
    return f"ok: the relay was gone {seconds:.1f} s after the manifest changed"


def tunnel_from_a_low_port(direct: ApiServer, tunnelled: ApiServer) -> str:
    (STATE / "credentials").write_text("node:secret\n")
    (STATE / "tinyproxy.conf").write_text("Port 3128\nBasicAuth node secret\n")
    start("tinyproxy", "tinyproxy", "-d", "-c", STATE / "tinyproxy.conf")
    root = provision(
        direct,
        *(f"--image={RELAY_IMAGE}", f"--listen={LOW_IPV6_LISTEN}", *UPSTREAMS, f"--health-ca={AUTHORITY}"),
        *(f"--http-proxy=http://{NODE_ADDRESS}:3128", f"--http-proxy-credentials={STATE}/credentials"),
        "--no-proxy=10.99.0.0/24",
    )
    exercise_unit(root / UNIT, "fd00::1/128")
    seconds = replace_pod(root, HAPROXY)
    for server in [direct, tunnelled]:
        clients.connect_to(server.endpoint, LOW_IPV6_LISTEN).close()
    expect(HOSTNAME in kubectl(LOW_IPV6_LISTEN, "get", "nodes"), "kubectl does not list the node")
    check_privileges(wait_for(RELAY, lambda: node.container_process(RELAY)), NET_BIND_SERVICE)

    routes = {direct.endpoint: direct.endpoint, f"{SERVER_NAME}:6443": f"{NODE_ADDRESS}:3128"}
    up = [f'upstream_up{{upstream="{upstream}",address="{address}"}} 1' for upstream, address in routes.items()]
    wait_for("checks to pass, one direct and one tunnelled", lambda: all(line in fetch(METRICS) for line in up))
    mode = run("stat", "--format=%a %u", root / CONFIG_DIRECTORY / "credentials").strip()
    expect(mode == "600 1001", f"the credentials have the mode and owner {mode}")
    return f"ok: HAProxy was gone {seconds:.1f} s after the manifest changed"


def replace_pod(root: Path, old_program: str) -> float:
    """Returns how long the old pod took to end, which it must do by itself: kubelet kills it after 30 s."""
    old = wait_for(old_program, lambda: node.container_process(old_program))
    node.install_files(root)
    written = time.monotonic()
    wait_for(f"{old_program} to end", lambda: not old.exists())
    seconds = time.monotonic() - written
    expect(seconds < 30, f"{old_program} took {seconds:.1f} s to end, so it ignored SIGTERM")
    return seconds


def answers(connection: clients.Connection) -> bool:
    try:
        return bool(connection.server())
    except (Failure, OSError):
        return False


def fetch(url: str) -> str:
    with urllib.request.urlopen(url, timeout=60) as response:
        return str(response.read().decode())
