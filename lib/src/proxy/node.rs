//! What the node gets. Only the files depend on the upstreams and the way to them.

use std::net::{IpAddr, SocketAddr};

use k8s_openapi::api::core::v1::{
    Capabilities, Container, ContainerPort, HTTPGetAction, HostPathVolumeSource, Pod, PodSecurityContext, PodSpec,
    Probe, ResourceRequirements, SeccompProfile, SecurityContext, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::settings::Settings;
use super::{CA_FILE, CREDENTIALS_FILE, DIRECTORY, Engine, NAME, haproxy, relay};
use crate::Mode;
use crate::config::{File, Owner, Resource, Unit};

/// The user and group of both engines' images.
const USER: u32 = 1001;

pub(super) fn files(settings: &Settings) -> Vec<File> {
    let file = |name: &str, text: &str, mode| {
        File::new(format!("{DIRECTORY}/{name}"), Resource::inline(text)).with_mode(Mode::new(mode)).with_overwrite(true)
    };
    let config = match settings.engine {
        Engine::Relay => file(relay::CONFIG_FILE, &relay::config(settings), 0o644),
        Engine::HaProxy => file(haproxy::CONFIG_FILE, &haproxy::config(settings), 0o644),
    };
    let ca = settings.health_ca.iter().map(|pem| file(CA_FILE, pem, 0o644));
    let credentials = (settings.credentials.iter())
        .map(|line| file(CREDENTIALS_FILE, line, 0o600).with_owner(Owner::id(USER), Owner::id(USER)));
    std::iter::once(config).chain(ca).chain(credentials).collect()
}

pub(super) fn pod(settings: &Settings) -> Pod {
    // The directory and not the file, since a mounted file stays the old one when another is renamed over it.
    let directory = HostPathVolumeSource { path: DIRECTORY.into(), type_: Some("Directory".into()) };
    let security = PodSecurityContext {
        run_as_non_root: Some(true),
        run_as_user: Some(USER.into()),
        run_as_group: Some(USER.into()),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
        ..PodSecurityContext::default()
    };
    Pod {
        metadata: ObjectMeta {
            name: Some(NAME.into()),
            namespace: Some("kube-system".into()),
            labels: Some([("k8s-app".into(), NAME.into())].into()),
            ..ObjectMeta::default()
        },
        spec: Some(PodSpec {
            containers: vec![container(settings)],
            host_network: Some(true),
            priority_class_name: Some("system-node-critical".into()),
            // kubelet orders evictions and shutdown by the number, which nothing fills in for a static pod.
            priority: Some(2_000_001_000),
            security_context: Some(security),
            volumes: Some(vec![Volume { name: "config".into(), host_path: Some(directory), ..Volume::default() }]),
            ..PodSpec::default()
        }),
        status: None,
    }
}

fn container(settings: &Settings) -> Container {
    let Settings { listen, admin, .. } = *settings;
    let (command, config_file): (&[&str], _) = match settings.engine {
        Engine::Relay => (&["/kube-apiserver-proxy", "--config"], relay::CONFIG_FILE),
        // Without a master process (-W), HAProxy ignores SIGTERM as PID 1.
        Engine::HaProxy => (&["haproxy", "-W", "-db", "-f"], haproxy::CONFIG_FILE),
    };
    // The router image marks HAProxy with the capability as effective, so without it the kernel refuses to run it.
    let may_bind_low_ports = listen.port().min(admin.port()) < 1024 || settings.engine == Engine::HaProxy;
    let capabilities = Capabilities {
        add: may_bind_low_ports.then(|| vec!["NET_BIND_SERVICE".into()]),
        drop: Some(vec!["ALL".into()]),
    };
    let liveness = HTTPGetAction {
        host: Some(admin.ip().to_string()),
        port: IntOrString::Int(admin.port().into()),
        path: Some("/healthz".into()),
        ..HTTPGetAction::default()
    };
    // No limits: a memory limit would count the kernel's socket buffers too.
    let requests = [("cpu", "10m"), ("memory", "16Mi")].map(|(name, amount)| (name.into(), Quantity(amount.into())));
    let mount = VolumeMount {
        name: "config".into(),
        mount_path: DIRECTORY.into(),
        read_only: Some(true),
        ..Default::default()
    };
    Container {
        name: "proxy".into(),
        image: Some(settings.image.clone()),
        // Whatever the tag, a restart must not wait for a registry.
        image_pull_policy: Some("IfNotPresent".into()),
        command: Some(command.iter().map(ToString::to_string).chain([format!("{DIRECTORY}/{config_file}")]).collect()),
        ports: Some(vec![port("apiserver", listen), port("admin", admin)]),
        liveness_probe: Some(Probe { http_get: Some(liveness), timeout_seconds: Some(5), ..Probe::default() }),
        resources: Some(ResourceRequirements { requests: Some(requests.into()), ..Default::default() }),
        security_context: Some(SecurityContext {
            allow_privilege_escalation: Some(false),
            capabilities: Some(capabilities),
            read_only_root_filesystem: Some(true),
            ..SecurityContext::default()
        }),
        termination_message_policy: Some("FallbackToLogsOnError".into()),
        volume_mounts: Some(vec![mount]),
        ..Container::default()
    }
}

/// Declared so that the scheduler sends no pod that wants the same port.
fn port(name: &str, address: SocketAddr) -> ContainerPort {
    ContainerPort {
        name: Some(name.into()),
        container_port: address.port().into(),
        host_ip: Some(address.ip().to_string()),
        host_port: Some(address.port().into()),
        protocol: None,
    }
}

/// A loopback address needs none. `replace` succeeds where another unit has already added the address.
pub(super) fn address_unit(ip: IpAddr) -> Option<Unit> {
    let commands = match ip {
        _ if ip.is_loopback() => return None,
        IpAddr::V4(_) => format!(
            "\
ExecStart=/usr/sbin/ip address replace {ip}/32 dev lo scope host
ExecStart=/usr/sbin/ip route replace {ip}/32 dev lo scope link src {ip}
ExecStop=-/usr/sbin/ip route delete {ip}/32 dev lo
ExecStop=-/usr/sbin/ip address delete {ip}/32 dev lo"
        ),
        // The kernel adds the route, and an IPv6 address's scope cannot be chosen.
        IpAddr::V6(_) => format!(
            "\
ExecStart=/usr/sbin/ip address replace {ip}/128 dev lo
ExecStop=-/usr/sbin/ip address delete {ip}/128 dev lo"
        ),
    };
    let contents = format!(
        "\
[Unit]
Description=Local address of the Kubernetes API
Before=kubelet.service

[Service]
Type=oneshot
RemainAfterExit=yes
{commands}

[Install]
WantedBy=multi-user.target
"
    );
    Some(Unit::new(format!("{NAME}-address.service")).with_contents(contents).with_enabled(true))
}

pub(super) fn disruption_policy() -> String {
    format!(
        "\
apiVersion: operator.openshift.io/v1
kind: MachineConfiguration
metadata:
  name: cluster
spec:
  nodeDisruptionPolicy:
    files:
      - path: {DIRECTORY}
        actions:
          - type: None
"
    )
}
