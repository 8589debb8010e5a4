//! Memory and CPU time beside HAProxy, which must be on the `PATH`.
//!
//! The three contenders share one CPU and take turns in every round, so that noise hits them alike. The load runs on
//! that CPU too, or with `--apart` on another.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failed run has no figures to give")]

#[path = "../tests/support/mod.rs"]
mod support;

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use socket2::{Domain, Socket, Type};

use support::{Proxy, Upstream, identify, payload};

const CPU_ROUNDS: usize = 11;
const MEMORY_ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ours,
    Original,
    Tuned,
}

const KINDS: [Kind; 3] = [Kind::Ours, Kind::Original, Kind::Tuned];

struct Contender {
    proxy: Proxy,
    _upstream: Upstream,
}

/// The settings that hosted clusters give HAProxy, or those with one thread, splicing and no log of connections.
fn haproxy_config(kind: Kind, proxy: &Proxy, upstream: SocketAddr) -> String {
    let (global, defaults) = match kind {
        Kind::Tuned => ("nbthread 1", "option splice-request\n option splice-response"),
        _ => ("log stdout local0\n log stdout local1 notice", "log global\n option tcplog"),
    };
    format!(
        "global\n maxconn 7000\n {global}
        defaults\n mode tcp\n retries 3\n {defaults}
            timeout client 10m\n timeout server 10m\n timeout connect 10s
            timeout client-fin 5s\n timeout server-fin 5s\n timeout queue 5s
        listen relay\n bind {}\n server upstream {upstream}
        frontend started\n bind {}\n",
        proxy.listen, proxy.admin
    )
}

/// The CPUs of the contenders and of the load.
#[derive(Clone, Copy)]
struct Placement(usize, usize);

fn pin_to(cpu: usize) {
    let mut set = CpuSet::new();
    set.set(cpu);
    sched_setaffinity(None, &set).unwrap();
}

impl Contender {
    fn start(kind: Kind, Placement(proxy_cpu, load_cpu): Placement) -> Self {
        let (upstream, proxy) = (Upstream::start(0), Proxy::new());
        pin_to(proxy_cpu);
        let proxy = if kind == Kind::Ours {
            let proxy = proxy.run(&[upstream.address], "");
            proxy.await_metric("upstream_up", 1);
            proxy
        } else {
            proxy.write("haproxy.cfg", &haproxy_config(kind, &proxy, upstream.address));
            let mut command = proxy.command_for("haproxy");
            proxy.launch(command.args(["-f", "haproxy.cfg"]).stdout(Stdio::null()))
        };
        pin_to(load_cpu);
        Self { proxy, _upstream: upstream }
    }

    fn resident_mib(&mut self) -> f64 {
        thread::sleep(Duration::from_millis(1500));
        self.proxy.process().resident_kib() as f64 / 1024.0
    }

    fn cpu_seconds(&mut self, load: impl FnOnce(&Proxy)) -> f64 {
        let before = self.proxy.process().cpu_time();
        load(&self.proxy);
        (self.proxy.process().cpu_time() - before).as_secs_f64()
    }

    fn with_idle_connections(&mut self) -> f64 {
        let _clients: Vec<_> = (0..7000).map(|_| self.proxy.reach()).collect();
        self.resident_mib()
    }

    fn with_stalled_readers(&mut self) -> f64 {
        let request = payload::bytes(1, 384 * 1024);
        let stall = |_| {
            // With loopback's huge segments the kernel would buffer megabytes before the proxy felt the stall.
            let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
            socket.set_tcp_mss(1400).unwrap();
            socket.set_recv_buffer_size(8192).unwrap();
            socket.set_write_timeout(Some(support::PATIENCE)).unwrap();
            socket.connect(&self.proxy.listen.into()).unwrap();
            let mut stream = TcpStream::from(socket);
            identify(&stream).unwrap();
            stream.write_all(&request).unwrap();
            stream
        };
        let clients: Vec<_> = (0..1000).map(stall).collect();
        let resident = self.resident_mib();
        for mut client in clients.iter().take(5) {
            let mut echo = vec![0; request.len()];
            client.read_exact(&mut echo).unwrap();
            payload::assert_same(&echo, &request);
        }
        resident
    }

    /// Half a GiB goes each way.
    fn per_gib(&mut self) -> f64 {
        self.cpu_seconds(|proxy| {
            let (stream, block) = (proxy.reach().0, payload::bytes(2, 1 << 18));
            thread::scope(|scope| {
                scope.spawn(|| (0..2048).for_each(|_| (&stream).write_all(&block).unwrap()));
                let mut echo = vec![0; block.len()];
                (0..2048).for_each(|_| (&stream).read_exact(&mut echo).unwrap());
            });
        })
    }

    fn per_round_trip(&mut self) -> f64 {
        const COUNT: u32 = 10_000;
        let (mut stream, mut message) = (self.proxy.reach().0, [0; 256]);
        let seconds = self.cpu_seconds(|_| {
            for _ in 0..COUNT {
                stream.write_all(&message).and_then(|()| stream.read_exact(&mut message)).unwrap();
            }
        });
        seconds * 1e6 / f64::from(COUNT)
    }

    /// Connect, one round trip, and an orderly close.
    fn per_connection(&mut self) -> f64 {
        const COUNT: u32 = 1000;
        let seconds = self.cpu_seconds(|proxy| {
            for _ in 0..COUNT {
                let (mut stream, _) = proxy.reach();
                stream.shutdown(Shutdown::Write).unwrap();
                assert_eq!(stream.read(&mut [0]).unwrap(), 0);
            }
        });
        seconds * 1e6 / f64::from(COUNT)
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints the median of each contender, and the medians of our ratios within a round.
fn compare(name: &str, rounds: usize, targets: [f64; 2], mut measure: impl FnMut(usize) -> f64) {
    let mut results = vec![[0.0; 3]; rounds];
    for (round, result) in results.iter_mut().enumerate() {
        for index in (0..3).map(|turn| (round + turn) % 3) {
            result[index] = measure(index);
        }
    }
    let [ours, original, tuned] = [0, 1, 2].map(|index| median(results.iter().map(|result| result[index])));
    let [to_original, to_tuned] = [1, 2].map(|index| {
        let (ratio, target) = (median(results.iter().map(|result| result[0] / result[index])), targets[index - 1]);
        format!("{ratio:.2} ({} {target:.2})", if ratio <= target { "meets" } else { "MISSES" })
    });
    println!("| {name} | {ours:.2} | {original:.2} | {tuned:.2} | {to_original} | {to_tuned} |");
}

fn main() {
    let has_flag = |flag| std::env::args().any(|argument| argument == flag);
    // `cargo test --all-targets` runs this program too, but without the flag.
    if !has_flag("--bench") {
        return;
    }
    let limit = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: limit, maximum: limit }).unwrap();
    let allowed = sched_getaffinity(None).unwrap();
    let cpus: Vec<_> = (0..CpuSet::MAX_CPU).filter(|&cpu| allowed.is_set(cpu)).collect();
    let placement = Placement(cpus[0], if has_flag("--apart") { cpus[1] } else { cpus[0] });
    pin_to(placement.1);

    println!("| | ours | HAProxy | tuned | ratio to HAProxy | ratio to tuned |\n|---|---|---|---|---|---|");
    let fresh = |index: usize| Contender::start(KINDS[index], placement);
    compare("idle RSS, MiB", MEMORY_ROUNDS, [1.0 / 3.0; 2], |index| fresh(index).resident_mib());
    compare("RSS, 7,000 idle connections", MEMORY_ROUNDS, [0.5; 2], |index| fresh(index).with_idle_connections());
    compare("RSS, 1,000 stalled readers", MEMORY_ROUNDS, [0.5; 2], |index| fresh(index).with_stalled_readers());

    let mut contenders = [0, 1, 2].map(fresh);
    compare("CPU s per GiB", CPU_ROUNDS, [0.6, 1.0], |index| contenders[index].per_gib());
    compare("CPU µs per round trip", CPU_ROUNDS, [1.0; 2], |index| contenders[index].per_round_trip());
    compare("CPU µs per connection", CPU_ROUNDS, [1.0; 2], |index| contenders[index].per_connection());
}
