//! Running health checks.

use std::io;
use std::rc::Rc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, sleep_until};

use super::health::{Record, Status, Verdict};
use super::route::Route;
use super::{Endpoint, Pool, tls, within};
use crate::config::{Check, Settings};
use crate::descriptors;
use crate::reply::{self, Head};

const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

/// Enough for the verbose page of an API server's `/readyz`.
const BODY_LIMIT: u64 = 64 * 1024;

/// Keeps the health of `endpoint` current until the task is aborted.
pub(super) async fn watch(endpoint: Rc<Endpoint>, pool: Rc<Pool>, settings: Rc<Settings>) {
    let rules = &settings.config.health;
    if rules.check == Check::None {
        return endpoint.health.set(Record::default());
    }
    loop {
        let start = Instant::now();
        let outcome = within(rules.timeout, check(&endpoint.route, &settings)).await;
        if let Some(verdict) = verdict(&outcome) {
            let before = endpoint.health.get();
            let record = before.after(verdict, rules);
            endpoint.health.set(record);
            match outcome {
                _ if record.status == before.status => {}
                Ok(()) => log::info!("upstream {} is up", endpoint.route),
                Err(error) => log::warn!("upstream {} is down: {error}", endpoint.route),
            }
            if verdict == Verdict::Ready && record.status == Status::Up {
                pool.evict_dead(rules);
            }
        }
        sleep_until(start + rules.interval).await;
    }
}

fn verdict(outcome: &io::Result<()>) -> Option<Verdict> {
    match outcome {
        Ok(()) => Some(Verdict::Ready),
        // Our own shortage says nothing about the upstream.
        Err(error) if descriptors::ran_out(error) => None,
        // A bad status, certificate or reply: someone is there.
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Some(Verdict::Unready),
        Err(_) => Some(Verdict::Unreachable),
    }
}

async fn check(route: &Route, settings: &Settings) -> io::Result<()> {
    let rules = &settings.config.health;
    let stream = route.open(settings, None).await?;
    if rules.check == Check::Tcp {
        return Ok(());
    }
    let name = rules.server_name.as_ref().unwrap_or(&route.upstream.host);
    let mut stream = tls::connect(stream, name, &settings.authorities).await?;
    let request = format!(
        "GET {} HTTP/1.1\r\nHost: {}\r\nUser-Agent: {USER_AGENT}\r\nConnection: close\r\n\r\n",
        rules.path, route.upstream
    );
    stream.write_all(request.as_bytes()).await?;
    stream.flush().await?;

    let mut received = Vec::with_capacity(1024);
    let head = loop {
        if stream.read_buf(&mut received).await? == 0 {
            return Err(reply::cut_short());
        }
        if let Some(head) = Head::parse(&received)? {
            break head;
        }
    };
    // Closing on unread bytes would send the server a reset. The verdict does not wait for this courtesy.
    tokio::task::spawn_local(within(rules.timeout, async move {
        tokio::io::copy(&mut stream.take(BODY_LIMIT), &mut tokio::io::sink()).await
    }));
    if !head.is_success() {
        let cause = format!("{} answered with status {}", rules.path, head.status);
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Ok(())
}
