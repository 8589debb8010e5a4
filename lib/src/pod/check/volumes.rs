//! Rules that relate the fields of a volume to each other.

use std::collections::BTreeSet;

use super::Checker;
use super::references::REFUSED_FROM;
use crate::diagnostic::{Code, quoted};
use crate::pod::field::Field;

/// Every kind of volume. One with none of them is an `emptyDir`.
const SOURCES: &str = "hostPath|emptyDir|configMap|secret|projected|downwardAPI|persistentVolumeClaim|ephemeral|csi|\
    image|nfs|iscsi|fc|awsElasticBlockStore|azureDisk|azureFile|cephfs|cinder|flexVolume|flocker|gcePersistentDisk|\
    gitRepo|glusterfs|photonPersistentDisk|portworxVolume|quobyte|rbd|scaleIO|storageos|vsphereVolume";

impl Checker<'_> {
    /// Checks the volumes, and gives their names.
    pub(super) fn volumes<'a>(&mut self, spec: &Field<'a>) -> BTreeSet<&'a str> {
        for volume in spec.select("volumes.*") {
            if volume.select(SOURCES).len() > 1 {
                self.exactly_one(&volume, SOURCES);
            }
            for source in volume.select("projected.sources.*").iter().filter(|source| source.is_empty()) {
                let severity = self.standard.refused_if(|minor| minor >= REFUSED_FROM);
                self.report.add(severity, Code::Missing, source, "this source is empty");
            }
            for item in [volume.select("downwardAPI.items.*"), volume.select("projected.sources.*.downwardAPI.items.*")]
                .concat()
            {
                self.exactly_one(&item, "fieldRef|resourceFieldRef");
            }
            let path = volume.get("hostPath.path");
            if let Some(text) = path.text().filter(|text| !text.starts_with('/')) {
                let diagnostic = self.report.warning(Code::InvalidPath, &path, format!("{} is relative", quoted(text)));
                diagnostic.help("write an absolute path on the node");
            }
        }
        let names = spec.select("volumes.*.name");
        self.unique(&names, "volume", Field::text);
        names.iter().filter_map(Field::text).collect()
    }
}
