//! The admin address: liveness, readiness and metrics over plain HTTP.
//!
//! It shares the relay's thread, so that an answer from `/healthz` shows that the relay still turns.

use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::timeout;

use crate::listener::Listener;
use crate::metrics::Metrics;
use crate::state::State;

const CLIENT_LIMIT: usize = 16;
const REQUEST_LIMIT: usize = 8 * 1024;
const DEADLINE: Duration = Duration::from_secs(5);
/// Clients on the spare descriptor take turns, and kubelet waits 1 s for a probe.
const DEADLINE_ON_SPARE: Duration = Duration::from_millis(500);

pub(crate) async fn serve(mut listener: Listener, state: Rc<State>) {
    let mut clients = VecDeque::<JoinHandle<_>>::new();
    loop {
        let client = listener.accept(&state.accept_errors).await;
        let exchange = exchange(client.stream, state.clone());
        if client.on_spare {
            let _ = timeout(DEADLINE_ON_SPARE, exchange).await;
            continue;
        }
        // The oldest client makes way, so that idle ones cannot lock out a liveness probe.
        clients.retain(|task| !task.is_finished());
        if clients.len() >= CLIENT_LIMIT
            && let Some(oldest) = clients.pop_front()
        {
            oldest.abort();
        }
        clients.push_back(spawn_local(timeout(DEADLINE, exchange)));
        // In a burst, each client gets to speak before the next can displace it.
        tokio::task::yield_now().await;
    }
}

async fn exchange(mut stream: TcpStream, state: Rc<State>) -> io::Result<()> {
    let mut received = Vec::with_capacity(1024);
    let response = loop {
        if stream.read_buf(&mut received).await? == 0 {
            return Ok(());
        }
        if let Some(response) = respond(&received, &state) {
            break response;
        }
    };
    stream.write_all(response.as_bytes()).await
}

/// `None` asks for more of the request.
fn respond(received: &[u8], state: &State) -> Option<String> {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    let (status, body) = match (request.parse(received), request.method, request.path) {
        (Ok(httparse::Status::Partial), ..) if received.len() < REQUEST_LIMIT => return None,
        (Ok(httparse::Status::Complete(_)), Some("GET" | "HEAD"), Some(target)) => page(target, state),
        (Ok(httparse::Status::Complete(_)), ..) => ("405 Method Not Allowed", "use GET\n".into()),
        _ => ("400 Bad Request", "expected an HTTP/1 request of at most 8 KiB\n".into()),
    };
    Some(format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: {}\r\n\
         Allow: GET, HEAD\r\nConnection: close\r\n\r\n{}",
        body.len(),
        if request.method == Some("HEAD") { "" } else { &body },
    ))
}

fn page(target: &str, state: &State) -> (&'static str, String) {
    const UNAVAILABLE: &str = "503 Service Unavailable";
    let any_up = || state.pool.endpoints().iter().any(|endpoint| endpoint.is_up(&state.settings().config.health));
    match target.split_once('?').map_or(target, |(path, _query)| path) {
        "/readyz" if state.stopping.get() => (UNAVAILABLE, "stopping\n".into()),
        "/readyz" if !any_up() => (UNAVAILABLE, "no upstream is up\n".into()),
        "/healthz" | "/readyz" => ("200 OK", "ok\n".into()),
        "/metrics" => ("200 OK", Metrics(state).to_string()),
        _ => ("404 Not Found", "try /healthz, /readyz or /metrics\n".into()),
    }
}
