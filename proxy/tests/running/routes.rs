//! IPv6, names, CONNECT tunnels and the PROXY header.

use std::io::{self, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::support::payload::verify_echo;
use crate::support::{Proxy, Upstream, connect, identify, listener, read_head, vacant_address};
use crate::{FAST_CHECKS, NO_CHECKS};

/// `me:s3cret`
const AUTHORIZATION: &str = "Proxy-Authorization: Basic bWU6czNjcmV0\r\n";
const CREDENTIALS: &str = "http_proxy.credentials_file = 'credentials'";

/// An HTTP proxy that demands credentials and leads every tunnel to one server.
struct HttpProxy {
    config: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl HttpProxy {
    fn start(server: SocketAddr) -> Self {
        let (listener, address) = listener();
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let seen = requests.clone();
        thread::spawn(move || {
            while let Ok((client, _)) = listener.accept() {
                let seen = seen.clone();
                thread::spawn(move || Self::tunnel(&client, server, &seen));
            }
        });
        Self { config: format!("http_proxy.url = 'http://{address}'"), requests }
    }

    fn tunnel(mut client: &TcpStream, server: SocketAddr, seen: &Mutex<Vec<String>>) -> io::Result<()> {
        let request = read_head(client)?;
        seen.lock().unwrap().push(request.clone());
        if !request.contains(AUTHORIZATION) {
            return write!(client, "HTTP/1.1 407 {}\r\n\r\n", request.replace("\r\n", " "));
        }
        let server = connect(server)?;
        client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?;
        let pump = |mut from: &TcpStream, mut to: &TcpStream| {
            io::copy(&mut from, &mut to).and_then(|_| to.shutdown(Shutdown::Write))
        };
        thread::scope(|scope| {
            scope.spawn(|| pump(client, &server));
            pump(&server, client)
        })
    }
}

fn header_over_ipv4(source: SocketAddr, destination: SocketAddr) -> Vec<u8> {
    let (SocketAddr::V4(source), SocketAddr::V4(destination)) = (source, destination) else { panic!("not IPv4") };
    let ips = [source.ip().octets(), destination.ip().octets()].concat();
    let ports = [source.port().to_be_bytes(), destination.port().to_be_bytes()].concat();
    [b"\r\n\r\n\0\r\nQUIT\n\x21\x11\x00\x12".as_slice(), &ips, &ports, b"\x20\x00\x03abc"].concat()
}

#[test]
fn ipv6_works_on_both_sides() {
    let upstream = Upstream::start_on(6, "[::1]:0".parse().unwrap());
    let mut proxy = Proxy::new();
    proxy.listen = "[::1]:0".parse().unwrap();
    let proxy = proxy.run(&[upstream.address], "proxy_protocol.cluster_id = 'abc'");
    proxy.await_metric("upstream_up", 1);
    proxy.await_log("serving admin");
    let listen = proxy.log().lines().find_map(|line| line.split_once("listening on ")?.1.parse().ok()).unwrap();
    assert_eq!(identify(&connect(listen).unwrap()).unwrap(), 6);
    assert_eq!(upstream.proxy_headers().pop().unwrap()[12..16], [0x21, 0x21, 0, 42]);
}

#[test]
fn the_listen_address_need_not_exist() {
    // Reserved for documentation. They are only bound, never dialled.
    for absent in ["198.51.100.1:0", "[2001:db8::1]:0"] {
        let mut proxy = Proxy::new();
        proxy.listen = absent.parse().unwrap();
        proxy.run(&[vacant_address()], NO_CHECKS).await_log(&format!("listening on {}", absent.trim_end_matches('0')));
    }
}

#[test]
fn a_name_is_resolved_by_the_system() {
    let upstream = Upstream::start_on(3, "127.0.0.1:0".parse().unwrap());
    let proxy = Proxy::start(&[format!("localhost:{}", upstream.address.port())], "");
    assert_eq!(proxy.reach().1, 3);
}

#[test]
fn clients_and_checks_share_the_tunnel_and_the_header() {
    let upstream = Upstream::start(4);
    let (gateway, proxy) = (HttpProxy::start(upstream.address), Proxy::new());
    proxy.write("credentials", "\u{feff}me:s3cret\r\n");
    let config = format!("{}\n{CREDENTIALS}\nproxy_protocol.cluster_id = 'abc'", gateway.config);
    let proxy = proxy.run(&["localhost:1"], &config);
    proxy.await_metric("upstream_up", 1);
    assert!(upstream.proxy_headers()[0].ends_with(b"\x20\x00\x03abc"));

    let (client, _) = proxy.reach();
    assert!(upstream.proxy_headers().contains(&header_over_ipv4(client.local_addr().unwrap(), proxy.listen)));
    verify_echo(&client, 1, 2 << 20, Duration::ZERO).unwrap();
    let expected = format!("CONNECT localhost:1 HTTP/1.1\r\nHost: localhost:1\r\n{AUTHORIZATION}\r\n");
    assert_eq!(gateway.requests.lock().unwrap()[..2], [expected.clone(), expected]);
}

#[test]
fn wrong_credentials_stay_secret_and_can_be_replaced() {
    let upstream = Upstream::start(4);
    let (gateway, proxy) = (HttpProxy::start(upstream.address), Proxy::new());
    proxy.write("credentials", "me:hunter2");
    let proxy = proxy.run(&["localhost:1"], &format!("{FAST_CHECKS}\n{}\n{CREDENTIALS}", gateway.config));
    proxy.assert_refuses();
    proxy.await_log("no upstream took a client: the HTTP proxy answered with status 407");

    proxy.write("credentials", "me:s3cret");
    proxy.await_metric("upstream_up", 1);
    let output = proxy.log() + &proxy.get("/metrics");
    for secret in ["hunter2", "bWU6aHVudGVyMg", "s3cret", "bWU6czNjcmV0"] {
        assert!(!output.contains(secret), "{output}");
    }
}

#[test]
fn no_proxy_exempts_an_upstream() {
    let upstream = Upstream::start(5);
    let gateway = HttpProxy::start(upstream.address);
    let config = format!("{}\nhttp_proxy.no_proxy = '.svc, 127.0.0.0/8'", gateway.config);
    let proxy = Proxy::start(&[upstream.address], &config);
    proxy.await_metric("upstream_up", 1);
    assert_eq!(proxy.reach().1, 5);
    assert!(gateway.requests.lock().unwrap().is_empty());
}

#[test]
fn bytes_behind_a_split_connect_reply_reach_the_client() {
    let (gateway, address) = listener();
    let proxy = Proxy::start(&["[::1]:1"], &format!("{NO_CHECKS}\nhttp_proxy.url = 'http://{address}/'"));
    let client = proxy.connect();
    let (mut tunnel, _) = gateway.accept().unwrap();
    assert_eq!(read_head(&tunnel).unwrap(), "CONNECT [::1]:1 HTTP/1.1\r\nHost: [::1]:1\r\n\r\n");
    for piece in ["HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 2", "00 OK\r\nVia: test\r\n\r", "\nearly"] {
        thread::sleep(Duration::from_millis(20));
        tunnel.write_all(piece.as_bytes()).unwrap();
    }
    drop(tunnel);
    assert_eq!(io::read_to_string(client).unwrap(), "early");
}

#[test]
fn a_mute_http_proxy_meets_the_deadline() {
    let (_mute, address) = listener();
    let config = format!("{NO_CHECKS}\nhttp_proxy.url = 'http://{address}'\ntimeouts.connect = '100ms'");
    let proxy = Proxy::start(&["localhost:1"], &config);
    proxy.assert_refuses();
    proxy.await_log(&format!("through {address}: no answer in 100ms"));
}
