//! One way to reach an API server, shared by clients and health checks.

use std::net::SocketAddr;
use std::{fmt, io};

use ppp::v2::{Builder, Command, Protocol, Type, Version};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::config::{Credentials, Host, HostPort, Settings};
use crate::reply::{self, Head};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Route {
    pub(crate) upstream: HostPort,
    /// An address of the upstream or, if `tunnelled`, of the HTTP proxy.
    pub(crate) address: SocketAddr,
    pub(crate) tunnelled: bool,
}

/// The two ends of a client's connection, for the PROXY header.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) source: SocketAddr,
    pub(crate) destination: SocketAddr,
}

impl Route {
    /// Returns a stream whose next byte reaches the API server. A health check has no `origin` but itself.
    pub(super) async fn open(&self, settings: &Settings, origin: Option<Origin>) -> io::Result<TcpStream> {
        let mut stream = TcpStream::connect(self.address).await?;
        stream.set_nodelay(true)?;
        if self.tunnelled {
            tunnel(&mut stream, &self.upstream, settings.credentials.as_ref()).await?;
        }
        if let Some(protocol) = &settings.config.proxy_protocol {
            let origin = match origin {
                Some(client) => client,
                None => Origin { source: stream.local_addr()?, destination: self.address },
            };
            stream.write_all(&proxy_header(origin, &protocol.cluster_id)?).await?;
        }
        Ok(stream)
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.upstream.host {
            _ if self.tunnelled => write!(f, "{} through {}", self.upstream, self.address),
            Host::Name(_) => write!(f, "{} at {}", self.upstream, self.address),
            Host::Ip(_) => self.upstream.fmt(f),
        }
    }
}

async fn tunnel(stream: &mut TcpStream, target: &HostPort, credentials: Option<&Credentials>) -> io::Result<()> {
    let authorization = credentials.map(|secret| format!("Proxy-Authorization: {}\r\n", secret.authorization()));
    let request = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{}\r\n", authorization.unwrap_or_default());
    stream.write_all(request.as_bytes()).await?;

    // Peek first: whatever follows the head belongs to the client.
    let (mut received, mut chunk) = (Vec::new(), vec![0; 1024]);
    loop {
        let peeked = stream.peek(&mut chunk).await?;
        if peeked == 0 {
            return Err(reply::cut_short());
        }
        received.extend_from_slice(&chunk[..peeked]);
        let head = Head::parse(&received)?;
        let beyond_head = head.map_or(0, |head| received.len() - head.length);
        stream.read_exact(&mut chunk[..peeked - beyond_head]).await?;
        match head {
            None => {}
            Some(head) if head.is_success() => return Ok(()),
            Some(head) => return Err(io::Error::other(format!("the HTTP proxy answered with status {}", head.status))),
        }
    }
}

fn proxy_header(origin: Origin, cluster_id: &str) -> io::Result<Vec<u8>> {
    // A dual-stack listener shows IPv4 clients as mapped IPv6 addresses.
    let canonical = |address: SocketAddr| SocketAddr::new(address.ip().to_canonical(), address.port());
    let addresses = (canonical(origin.source), canonical(origin.destination));
    Builder::with_addresses(Version::Two | Command::Proxy, Protocol::Stream, addresses)
        // Type 0x20, where HyperShift's shared ingress looks for the ID, although the protocol gives it to SSL.
        .write_tlv(Type::SSL, cluster_id.as_bytes())?
        .build()
}
