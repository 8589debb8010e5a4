//! Changes to the config file.

use std::fs;

use crate::NO_CHECKS;
use crate::support::{Proxy, Upstream, assert_echoes, connect, listener, vacant_address};

#[test]
fn a_change_applies_to_new_clients_and_drops_no_old_one() {
    let (old, new) = (Upstream::start(0), Upstream::start(1));
    let mut proxy = Proxy::start(&[old.address], "");
    let (client, _) = proxy.reach();

    let old_addresses = [proxy.listen, proxy.admin];
    (proxy.listen, proxy.admin) = (vacant_address(), vacant_address());
    proxy.configure(&[new.address], "max_connections = 9");
    proxy.await_log("applied the changed config");
    assert_eq!(proxy.metric("max_connections"), 9);
    assert_eq!(proxy.spread(2), [1, 1]);
    assert!(old_addresses.into_iter().all(|address| connect(address).is_err()));
    assert_echoes(&client);
}

#[test]
fn a_bad_or_missing_file_is_logged_and_the_old_config_kept() {
    let upstream = Upstream::start(0);
    let proxy = Proxy::start(&[upstream.address], NO_CHECKS);
    proxy.configure(&[vacant_address()], "helth.check = 'tcp'");
    proxy.await_log("keeping the old config: config.toml: line 5, column 1: unknown field `helth`");
    fs::remove_file(proxy.directory.path().join("config.toml")).unwrap();
    proxy.await_log("keeping the old config: config.toml: cannot open the file");
    assert_eq!(proxy.metric("config_stale"), 1);
    assert_eq!(proxy.reach().1, 0);

    proxy.configure(&[upstream.address], NO_CHECKS);
    proxy.await_metric("config_stale", 0);
    assert_eq!(proxy.log().matches("keeping the old config").count(), 2);
}

#[test]
fn a_change_to_a_busy_address_waits_until_that_is_free() {
    let (old, new) = (Upstream::start(0), Upstream::start(1));
    let mut proxy = Proxy::start(&[old.address], NO_CHECKS);
    let (squatter, busy) = listener();
    let first = std::mem::replace(&mut proxy.listen, busy);
    proxy.configure(&[new.address], NO_CHECKS);
    proxy.await_log(&format!("keeping the old config: cannot listen on {busy}"));
    proxy.listen = first;
    assert_eq!(proxy.reach().1, 0);

    drop(squatter);
    proxy.await_metric("config_reloads_total", 1);
    proxy.listen = busy;
    assert_eq!(proxy.reach().1, 1);
}
