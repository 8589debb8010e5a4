//! URLs, hashes and headers, and the settings that Ignition fetches with.

use super::{Validator, text};
use crate::diagnostic::{At, Code, one_of, quoted};
use crate::encode::data_url;
use crate::go::url::Url;
use crate::ignition::{Resource, Settings};
use crate::spec::Feature;

impl Validator<'_> {
    pub(super) fn settings(&mut self, settings: &Settings, at: At<'_>) {
        let (children, security) = (at.key("config"), at.key("security"));
        self.resources(&settings.config.merge, self.version.has(Feature::UniformResources), children.key("merge"));
        self.resource(&settings.config.replace, children.key("replace"));
        self.resources(
            &settings.security.tls.certificate_authorities,
            true,
            security.key("tls").key("certificate_authorities"),
        );

        let (proxy, at) = (&settings.proxy, at.key("proxy"));
        self.unique(&proxy.no_proxy, at.key("no_proxy"));
        if let Some(url) = &proxy.http_proxy {
            self.url(url, &["http", "https"], at.key("http_proxy"));
        }
        let at = at.key("https_proxy");
        if proxy
            .https_proxy
            .as_ref()
            .and_then(|url| self.url(url, &["http", "https"], at))
            .is_some_and(|url| url.scheme == "http")
        {
            self.report.warning(Code::PlaintextProxy, at, "the connection to this proxy is not encrypted");
        }
    }

    fn resources(&mut self, resources: &[Resource], need_source: bool, at: At<'_>) {
        self.unique(resources, at);
        for (at, resource) in at.each(resources) {
            if need_source && text(&resource.source).is_empty() {
                self.report.error(Code::Missing, at, "this entry has no contents");
            }
            self.resource(resource, at);
        }
    }

    /// Returns whether the source, if there is one, can be fetched.
    pub(super) fn resource(&mut self, resource: &Resource, at: At<'_>) -> bool {
        if !text(&resource.compression).is_empty() {
            self.choice("compression", text(&resource.compression), &["gzip"], at.key("compression"));
        }
        let source = text(&resource.source);
        let can_fetch = source.is_empty() || self.source(source, at.key("source"));
        if let Some(hash) = &resource.verification.hash {
            let verification = at.key("verification");
            self.hash(hash, verification.key("hash"));
            if resource.source.is_none()
                && (self.version.has(Feature::UniformResources) || !at.keys_upward().any(|key| key == "config"))
            {
                self.report.error(
                    Code::Missing,
                    verification.key("hash"),
                    "there are no contents for this hash to verify",
                );
            }
        }

        let at = at.key("http_headers");
        if !resource.http_headers.is_empty()
            && !Url::parse(source).is_ok_and(|url| matches!(url.scheme.as_str(), "http" | "https"))
        {
            self.report.error(Code::Conflict, at, "headers need an `http` or `https` source");
        }
        self.unique(&resource.http_headers, at);
        for (at, header) in at.each(&resource.http_headers) {
            if header.name.is_empty() {
                self.report.error(Code::Missing, at.key("name"), "this header has no name");
            }
            if header.value.as_deref() == Some("") {
                self.report.error(Code::Missing, at.key("value"), "this header's value is empty");
            }
        }
        can_fetch
    }

    /// Messages leave the URL out, since it may hold a password.
    pub(super) fn url<'u>(&mut self, text: &'u str, schemes: &[&str], at: At<'_>) -> Option<Url<'u>> {
        let message = match Url::parse(text) {
            Ok(url) if schemes.contains(&url.scheme.as_str()) => return Some(url),
            Ok(url) if url.scheme.is_empty() => "this URL has no scheme".to_owned(),
            Ok(url) => format!("Ignition {} does not take the scheme {} here", self.version, quoted(&url.scheme)),
            Err(cause) => {
                self.report.error(Code::InvalidUrl, at, format!("this URL is malformed: {cause}"));
                return None;
            }
        };
        self.report.error(Code::InvalidUrl, at, message).help(format!("use {}", one_of(schemes)));
        None
    }

    fn source(&mut self, source: &str, at: At<'_>) -> bool {
        let mut schemes = vec!["https", "http", "tftp", "s3", "data"];
        schemes.extend(self.version.has(Feature::GoogleStorageUrls).then_some("gs"));
        schemes.extend(self.version.has(Feature::ArnUrls).then_some("arn"));
        let Some(url) = self.url(source, &schemes, at) else { return false };
        let cause = match url.scheme.as_str() {
            "data" => data_url::decode(source).err(),
            "arn" if !names_s3_object(url.opaque) => {
                Some("an ARN must name an S3 object, like `arn:aws:s3:::bucket/key`")
            }
            "arn" | "s3" if url.parameter("versionId").is_some_and(|id| id.is_empty()) => Some("`versionId` is empty"),
            _ => None,
        };
        if let Some(cause) = cause {
            self.report.error(Code::InvalidUrl, at, format!("this {} URL is malformed: {cause}", url.scheme));
        }
        cause.is_none()
    }

    fn hash(&mut self, hash: &str, at: At<'_>) {
        let functions = &[("sha512", 128), ("sha256", 64)][..1 + usize::from(self.version.has(Feature::Sha256))];
        let (function, digest) = hash.split_once('-').unwrap_or_default();
        let message = match functions.iter().find(|(name, _)| *name == function) {
            Some((_, digits)) if digest.len() == *digits => return,
            Some((_, digits)) => {
                format!("a {function} digest has {digits} hex digits, and this one has {}", digest.len())
            }
            None => format!("a hash starts with {}", one_of(functions.iter().map(|(name, _)| format!("{name}-")))),
        };
        self.report.error(Code::InvalidHash, at, message);
    }
}

fn names_s3_object(arn: &str) -> bool {
    let [_partition, "s3", _region, _account, resource] = arn.splitn(5, ':').collect::<Vec<_>>()[..] else {
        return false;
    };
    arn.matches('/').count() > usize::from(resource.starts_with("accesspoint/"))
}
