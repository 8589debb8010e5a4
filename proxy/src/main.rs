//! The `kube-apiserver-proxy` program.

fn main() -> std::process::ExitCode {
    kube_apiserver_proxy::run()
}
