//! Prints the MachineConfig for a pool of edge nodes: time, a kernel argument and a static pod.
//!
//! `cargo run -p example-installer -- ntp.example.com`

use std::error::Error;

use butane_rs::config::{File, Resource, Unit};
use butane_rs::pod::StaticPod;
use butane_rs::{Config, Mode, Options, Spec};
use k8s_openapi::api::core::v1::{Container, HostPathVolumeSource, Pod, PodSpec, Volume, VolumeMount};

fn main() -> Result<(), Box<dyn Error>> {
    let time_server = std::env::args().nth(1).ok_or("give the name of a time server")?;
    let chrony = format!("pool {time_server} iburst\ndriftfile /var/lib/chrony/drift\nrtcsync\n");

    let config = Config::new(Spec::openshift(4, 18)?)
        .with_name("99-edge-site")
        .with_role("edge")
        .with_file(
            File::new("/etc/chrony.conf", Resource::inline(chrony)).with_mode(Mode::new(0o644)).with_overwrite(true),
        )
        .with_unit(
            Unit::new("chronyd.service")
                .with_enabled(true)
                .with_dropin("10-restart.conf", "[Service]\nRestart=always\n"),
        )
        .with_kernel_arguments(["console=ttyS0"])
        .with_static_pod(status_page()?);

    print!("{}", config.translate(&Options::new())?.strict()?);
    Ok(())
}

/// A pod that serves a page from the node's disk.
fn status_page() -> Result<StaticPod, butane_rs::Error> {
    let mount =
        VolumeMount { name: "site".into(), mount_path: "/srv".into(), read_only: Some(true), ..Default::default() };
    let container = Container {
        name: "web".into(),
        image: Some("registry.example.com/web:1.0".into()),
        volume_mounts: Some(vec![mount]),
        ..Default::default()
    };
    let host_path = Some(HostPathVolumeSource { path: "/etc/status-page".into(), type_: Some("Directory".into()) });
    let volumes = Some(vec![Volume { name: "site".into(), host_path, ..Default::default() }]);

    let mut pod = Pod {
        spec: Some(PodSpec { containers: vec![container], volumes, ..Default::default() }),
        ..Default::default()
    };
    pod.metadata.name = Some("status-page".into());
    pod.metadata.namespace = Some("kube-system".into());
    Ok(StaticPod::new(pod)?.strict()?.with_file(File::new("/etc/status-page/index.html", Resource::inline("up\n"))))
}
