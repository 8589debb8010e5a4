//! Turning inline contents into data URLs.

use super::for_each_resource;
use crate::config::{Bytes, Config, Resource};
use crate::encode::{data_url, gzip};
use crate::spec::Feature;
use crate::{Spec, parallel};

/// Below this much work, starting threads costs more than it saves.
const PARALLEL_BYTES: usize = 128 << 10;

pub(super) fn encode_inline_contents(config: &mut Config, spec: Spec, compress: bool) {
    let (mut inline, mut bytes) = (Vec::new(), 0);
    for_each_resource(config, |_, resource| {
        if let Some(Bytes(contents)) = &resource.inline {
            bytes += contents.len();
            inline.push(resource);
        }
    });
    let is_heavy = compress && bytes >= PARALLEL_BYTES;
    parallel::for_each(inline, is_heavy, gzip::Encoder::default, |encoder, resource| {
        encode(resource, spec, compress.then_some(encoder));
    });
}

fn encode(resource: &mut Resource, spec: Spec, encoder: Option<&mut gzip::Encoder>) {
    let Some(Bytes(contents)) = resource.inline.take() else { return };
    if !spec.has(Feature::ShortestEncoding) {
        resource.source = Some(data_url::percent_encoded(&contents));
        return;
    }
    let already_compressed = resource.compression.as_ref().is_some_and(|compression| !compression.is_empty());
    let (url, zipped) = data_url::shortest(&contents, encoder.filter(|_| !already_compressed));
    resource.source = Some(url);
    // Stating "none" keeps these contents from inheriting gzip when the node merges configs.
    if !already_compressed {
        resource.compression = Some(if zipped { "gzip" } else { "" }.to_owned());
    }
}
