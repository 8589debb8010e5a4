//! What each operating system's image holds before a config is applied. The lists are the sure part, not the whole.

use crate::Variant;
use crate::load::Loaded;

/// Words separated by white space.
#[derive(Clone, Copy)]
pub(super) struct Words(&'static str);

impl Words {
    pub(super) fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub(super) fn contains(self, word: &str) -> bool {
        self.0.contains(word) && self.iter().any(|own| own == word)
    }
}

pub(super) struct Os {
    /// `None` if the config does not say, so that only what all have in common is likely.
    pub(super) name: Option<&'static str>,
    /// Whether `/` is immutable, and `/home`, `/opt` and the like are links into `/var`.
    pub(super) is_ostree: bool,
    /// The writable directories under `/usr`.
    pub(super) writable_in_usr: &'static [&'static str],
    /// Files and links under `/etc`, besides [`SHIPPED_BY_ALL`].
    pub(super) shipped: Words,
    /// The names of users and groups.
    pub(super) accounts: &'static [Words],
    /// The groups in `/etc/group`, if the others are kept where `useradd` does not look.
    pub(super) joinable_groups: Option<Words>,
}

pub(super) const SHIPPED_BY_ALL: Words = Words(
    "group hosts inputrc issue motd nsswitch.conf os-release passwd profile resolv.conf security/limits.conf shadow
     shells ssh/ssh_config ssh/sshd_config",
);

/// Directories under `/etc` that every image has.
pub(super) const DIRECTORIES_OF_ALL: Words = Words(
    "modules-load.d profile.d security ssh ssl sudoers.d sysctl.d systemd systemd/system tmpfiles.d udev udev/rules.d",
);

const COMMON_ACCOUNTS: Words = Words(
    "adm audio bin cdrom core daemon dialout disk etcd floppy halt input kmem kvm lock lp man mem nobody operator
     polkitd render root sgx shutdown sshd sudo sync sys systemd-coredump systemd-journal systemd-journal-remote
     systemd-network systemd-oom systemd-resolve systemd-timesync tape tcpdump tss tty users utmp video wheel",
);
const FEDORA_ACCOUNTS: Words =
    Words("ceph chrony clevis dbus dip dnsmasq ftp games kube mail nfsnobody rpc rpcuser ssh_keys sssd utempter");
const FCOS_ACCOUNTS: Words = Words("docker zincati");
const RHCOS_ACCOUNTS: Words = Words("containers hugetlbfs openvswitch unbound");
const FLATCAR_ACCOUNTS: Words =
    Words("cdrw console dhcp docker messagebus netperf news nogroup ntp portage syslog tlsdate usb uucp");

const FCOS: Os = Os {
    name: Some("Fedora CoreOS"),
    is_ostree: true,
    writable_in_usr: &["/usr/local"],
    shipped: Words(
        "NetworkManager/NetworkManager.conf audit/auditd.conf bashrc chrony.conf containerd/config.toml
         containers/policy.json containers/registries.conf crypto-policies/config dnsmasq.conf environment exports
         issue.net login.defs logrotate.conf selinux/config subgid subuid sudoers sysconfig/chronyd
         sysconfig/nftables.conf",
    ),
    accounts: &[COMMON_ACCOUNTS, FEDORA_ACCOUNTS, FCOS_ACCOUNTS],
    joinable_groups: Some(Words("adm core docker root sudo systemd-journal wheel")),
};

const RHCOS: Os = Os {
    name: Some("RHCOS"),
    shipped: Words(
        "NetworkManager/NetworkManager.conf audit/auditd.conf bashrc chrony.conf crypto-policies/config environment
         kdump.conf login.defs logrotate.conf selinux/config sudoers sysconfig/chronyd sysconfig/kdump",
    ),
    accounts: &[COMMON_ACCOUNTS, FEDORA_ACCOUNTS, RHCOS_ACCOUNTS],
    joinable_groups: None,
    ..FCOS
};

/// Its images are built to order, so little is known of them.
const EDGE: Os = Os { name: Some("an OSTree system"), is_ostree: true, writable_in_usr: &["/usr/local"], ..UNKNOWN };

const FLATCAR: Os = Os {
    name: Some("Flatcar"),
    is_ostree: false,
    writable_in_usr: &["/usr/share/oem"],
    shipped: Words("flatcar/update.conf lsb-release ntp.conf ssl/openssl.cnf sudo.conf"),
    accounts: &[COMMON_ACCOUNTS, FLATCAR_ACCOUNTS],
    joinable_groups: None,
};

const UNKNOWN: Os = Os {
    name: None,
    is_ostree: false,
    writable_in_usr: &["/usr/local", "/usr/share/oem"],
    shipped: Words(""),
    accounts: &[COMMON_ACCOUNTS, FEDORA_ACCOUNTS, FCOS_ACCOUNTS, RHCOS_ACCOUNTS, FLATCAR_ACCOUNTS],
    joinable_groups: None,
};

/// On OSTree systems, the directories that are links, and where they lead.
const LINKS: [(&str, &str); 6] = [
    ("/home", "/var/home"),
    ("/mnt", "/var/mnt"),
    ("/opt", "/var/opt"),
    ("/root", "/var/roothome"),
    ("/srv", "/var/srv"),
    ("/usr/local", "/var/usrlocal"),
];

impl Os {
    pub(super) fn of(config: &Loaded) -> &'static Self {
        match config.written().map(|written| written.spec.variant()) {
            Some(Variant::Fcos) => &FCOS,
            Some(Variant::OpenShift) => &RHCOS,
            Some(Variant::Flatcar) => &FLATCAR,
            Some(Variant::R4e | Variant::Fiot) => &EDGE,
            None if config.machine_config().is_some() => &RHCOS,
            None => &UNKNOWN,
        }
    }

    pub(super) fn label(&self) -> &'static str {
        self.name.unwrap_or("a CoreOS or Flatcar image")
    }

    pub(super) fn has_account(&self, name: &str) -> bool {
        self.accounts.iter().any(|names| names.contains(name))
    }
}

/// `path` as an OSTree system resolves its directories.
pub(super) fn through_links(path: &str) -> String {
    let resolve =
        |(link, target): &(&str, &str)| Some(format!("{target}/{}", path.strip_prefix(link)?.strip_prefix('/')?));
    LINKS.iter().find_map(resolve).unwrap_or_else(|| path.to_owned())
}
