//! A stand-in for an API server: it answers health checks over TLS, and echoes everything else.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use socket2::SockRef;

use super::{black_hole, read_head, vacant_address};

const TLS_HANDSHAKE: u8 = 0x16;
const PROXY_SIGNATURE: u8 = b'\r';
const GREETING: u8 = b'?';

pub(crate) struct Upstream {
    pub(crate) address: SocketAddr,
    /// Self-signed, for the name `api.test`.
    pub(crate) certificate: String,
    shared: Arc<Shared>,
    accepting: Option<(Arc<TcpListener>, JoinHandle<()>)>,
}

struct Shared {
    id: u8,
    tls: Arc<ServerConfig>,
    status: AtomicU16,
    checks: Mutex<Vec<String>>,
    proxy_headers: Mutex<Vec<Vec<u8>>>,
}

/// Greets an upstream, which answers with its ID and from then on echoes.
pub(crate) fn identify(mut stream: &TcpStream) -> io::Result<u8> {
    let mut id = [0];
    stream.write_all(&[GREETING])?;
    stream.read_exact(&mut id)?;
    Ok(id[0])
}

impl Upstream {
    pub(crate) fn start(id: u8) -> Self {
        Self::start_on(id, vacant_address())
    }

    pub(crate) fn start_on(id: u8, address: SocketAddr) -> Self {
        let identity = rcgen::generate_simple_self_signed(["api.test".to_owned()]).unwrap();
        let key = identity.signing_key.serialize_der().try_into().unwrap();
        #[allow(deprecated, reason = "it picks ring, as the program does")]
        let tls =
            ServerConfig::builder().with_no_client_auth().with_single_cert(vec![identity.cert.der().clone()], key);
        let shared = Arc::new(Shared {
            id,
            tls: Arc::new(tls.unwrap()),
            status: 200.into(),
            checks: Mutex::default(),
            proxy_headers: Mutex::default(),
        });
        let mut upstream = Self { address, certificate: identity.cert.pem(), shared, accepting: None };
        upstream.listen();
        upstream
    }

    pub(crate) fn listen(&mut self) {
        self.stop_listening();
        let listener = Arc::new(TcpListener::bind(self.address).unwrap());
        self.address = listener.local_addr().unwrap();
        let (socket, shared) = (listener.clone(), self.shared.clone());
        let thread = thread::spawn(move || {
            while let Ok((stream, _)) = socket.accept() {
                let shared = shared.clone();
                thread::spawn(move || shared.serve(&stream).inspect_err(|_| super::reset(stream)));
            }
        });
        self.accepting = Some((listener, thread));
    }

    /// Refuses new connections. Those already open go on.
    pub(crate) fn stop_listening(&mut self) {
        if let Some((listener, thread)) = self.accepting.take() {
            SockRef::from(&*listener).shutdown(Shutdown::Read).unwrap();
            thread.join().unwrap();
        }
    }

    /// Ignores new connections. Those already open go on.
    pub(crate) fn ignore_dials(&self) {
        black_hole(&*self.accepting.as_ref().unwrap().0);
    }

    pub(crate) fn answer_checks_with(&self, status: u16) {
        self.shared.status.store(status, Relaxed);
    }

    /// The request of each health check so far.
    pub(crate) fn checks(&self) -> Vec<String> {
        self.shared.checks.lock().unwrap().clone()
    }

    pub(crate) fn await_more_checks(&self, count: usize) {
        let target = self.checks().len() + count;
        super::wait_until("more health checks arrive", || self.checks().len() >= target);
    }

    pub(crate) fn proxy_headers(&self) -> Vec<Vec<u8>> {
        self.shared.proxy_headers.lock().unwrap().clone()
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        self.stop_listening();
    }
}

impl Shared {
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut first = [0];
        stream.peek(&mut first)?;
        match first[0] {
            PROXY_SIGNATURE => {
                let mut header = vec![0; 16];
                stream.read_exact(&mut header)?;
                stream.take(u16::from_be_bytes([header[14], header[15]]).into()).read_to_end(&mut header)?;
                self.proxy_headers.lock().unwrap().push(header);
                self.serve(stream)
            }
            TLS_HANDSHAKE => {
                let mut stream = StreamOwned::new(ServerConnection::new(self.tls.clone()).unwrap(), stream);
                let request = read_head(&mut stream)?;
                self.checks.lock().unwrap().push(request);
                write!(stream, "HTTP/1.1 {} Status\r\nContent-Length: 2\r\n\r\nok", self.status.load(Relaxed))?;
                stream.flush()
            }
            GREETING => {
                stream.read_exact(&mut first)?;
                stream.write_all(&[self.id])?;
                let mut buffer = vec![0; 100_000];
                loop {
                    match stream.read(&mut buffer)? {
                        0 => return Ok(()),
                        length => stream.write_all(&buffer[..length])?,
                    }
                }
            }
            _ => Ok(()),
        }
    }
}
