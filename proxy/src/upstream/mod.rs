//! Finding API servers, judging their health and connecting to them.

pub(crate) mod discovery;
mod health;
mod pool;
mod probe;
mod route;
mod tls;

use std::io;
use std::time::Duration;

pub(crate) use pool::{Endpoint, Pool};
pub(crate) use route::Origin;

async fn within<T>(limit: Duration, work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
        Err(io::Error::new(io::ErrorKind::TimedOut, format!("no answer in {}", humantime::format_duration(limit))))
    })
}
