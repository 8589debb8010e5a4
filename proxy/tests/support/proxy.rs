//! The program under test.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Command;

use tempfile::{NamedTempFile, TempDir};

use super::{Process, connect, identify, read_until_reset, vacant_address, wait_until};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_kube-apiserver-proxy");

pub(crate) struct Proxy {
    process: Option<Process>,
    pub(crate) listen: SocketAddr,
    pub(crate) admin: SocketAddr,
    pub(crate) directory: TempDir,
}

impl Proxy {
    /// Not yet configured or running.
    pub(crate) fn new() -> Self {
        Self { process: None, listen: vacant_address(), admin: vacant_address(), directory: TempDir::new().unwrap() }
    }

    pub(crate) fn start(upstreams: &[impl ToString], rest: &str) -> Self {
        Self::new().run(upstreams, rest)
    }

    pub(crate) fn run(self, upstreams: &[impl ToString], rest: &str) -> Self {
        self.configure(upstreams, rest);
        let mut command = self.command();
        self.launch(command.args(["--config", "config.toml"]))
    }

    pub(crate) fn command(&self) -> Command {
        self.command_for(BINARY)
    }

    pub(crate) fn command_for(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.directory).stderr(File::create(self.directory.path().join("log")).unwrap());
        command
    }

    pub(crate) fn launch(mut self, command: &mut Command) -> Self {
        self.process = Some(Process::spawn(command));
        wait_until("the proxy serves", || connect(self.admin).is_ok());
        self
    }

    pub(crate) fn process(&mut self) -> &mut Process {
        self.process.as_mut().unwrap()
    }

    pub(crate) fn configure(&self, upstreams: &[impl ToString], rest: &str) {
        let upstreams: Vec<_> = upstreams.iter().map(ToString::to_string).collect();
        let Self { listen, admin, .. } = self;
        let text = format!("version = 1\nlisten = '{listen}'\nadmin = '{admin}'\nupstreams = {upstreams:?}\n{rest}\n");
        self.write("config.toml", &text);
    }

    /// Replaces a file by rename, with mode 0600.
    pub(crate) fn write(&self, name: &str, text: &str) {
        let mut file = NamedTempFile::new_in(&self.directory).unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file.persist(self.directory.path().join(name)).unwrap();
    }

    pub(crate) fn connect(&self) -> TcpStream {
        connect(self.listen).unwrap()
    }

    /// Connects through to an [`Upstream`](super::Upstream), and returns its ID as well.
    pub(crate) fn reach(&self) -> (TcpStream, u8) {
        let stream = self.connect();
        let id = identify(&stream).unwrap();
        (stream, id)
    }

    /// The IDs of the upstreams that the next clients reach, in ascending order.
    pub(crate) fn spread(&self, clients: usize) -> Vec<u8> {
        let mut ids: Vec<_> = (0..clients).map(|_| self.reach().1).collect();
        ids.sort_unstable();
        ids
    }

    #[track_caller]
    pub(crate) fn assert_refuses(&self) {
        match connect(self.listen) {
            Ok(stream) => assert_eq!(read_until_reset(&stream), b""),
            Err(error) => assert_eq!(error.kind(), io::ErrorKind::ConnectionReset),
        }
    }

    pub(crate) fn ask_admin(&self, request: &str) -> String {
        let mut stream = connect(self.admin).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        io::read_to_string(stream).unwrap()
    }

    pub(crate) fn get(&self, path: &str) -> String {
        self.ask_admin(&format!("GET {path} HTTP/1.1\r\nHost: admin\r\n\r\n"))
    }

    pub(crate) fn status(&self, path: &str) -> u16 {
        self.get(path).split(' ').nth(1).unwrap().parse().unwrap()
    }

    /// The sum of the series that have this name, or begin with this name and these labels.
    pub(crate) fn metric(&self, series: &str) -> u64 {
        let (page, series) = (self.get("/metrics"), format!("kube_apiserver_proxy_{series}"));
        let found = page.lines().filter_map(|line| line.strip_prefix(&series));
        let found = found.filter(|rest| rest.starts_with([' ', '{', ',']));
        found.map(|rest| rest.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    }

    #[track_caller]
    pub(crate) fn await_metric(&self, series: &str, value: u64) {
        wait_until(&format!("{series} is {value}"), || self.metric(series) == value);
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.directory.path().join("log")).unwrap()
    }

    #[track_caller]
    pub(crate) fn await_log(&self, text: &str) {
        wait_until(&format!("the log says {text:?}"), || self.log().contains(text));
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        if std::thread::panicking() && self.process.is_some() {
            eprintln!("the proxy's log:\n{}", self.log());
        }
    }
}
