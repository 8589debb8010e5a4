//! Requests, limits and their quantities.

use std::collections::HashMap;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::Checker;
use crate::diagnostic::{Code, quoted};
use crate::kubernetes;
use crate::pod::field::Field;

const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// The amount, which is close enough to compare two of them. Kubernetes reads a number with no digits as zero.
fn amount(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let digits = &unsigned[..unsigned.len() - suffix.len()];
    let number: f64 = format!("0{digits}").parse().ok().filter(|_| !text.is_empty())?;
    let power = |suffixes: &[&str], first: i32| Some((first..).zip(suffixes).find(|(_, known)| **known == suffix)?.0);
    let scale = match (power(&DECIMAL, -3), power(&BINARY, 1)) {
        (Some(power), _) => 1000_f64.powi(power),
        (_, Some(power)) => 1024_f64.powi(power),
        _ => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    Some(if text.starts_with('-') { -number } else { number } * scale)
}

/// Kubernetes rounds up to thousandths. The margin absorbs the error of floating point.
fn exceeds(a: f64, b: f64) -> bool {
    let thousandths = |amount: f64| (amount * 1000.0 * (1.0 - 1e-12)).ceil();
    thousandths(a) > thousandths(b) * (1.0 + 1e-12)
}

pub(super) fn is_standard(resource: &str) -> bool {
    matches!(resource, "cpu" | "memory" | "ephemeral-storage") || resource.starts_with("hugepages-")
}

fn is_device(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

impl Checker<'_> {
    pub(super) fn quantity(&mut self, field: &Field<'_>) -> Option<f64> {
        let Quantity(text) = field.value()?;
        let amount = amount(text.trim());
        let verdict = match amount {
            None => Err("write a quantity like `250m`, `2`, `128Mi` or `1G`"),
            Some(amount) if amount < 0.0 => Err("a quantity cannot be negative"),
            Some(_) => Ok(()),
        };
        self.verdict(field, Code::InvalidValue, &text, verdict);
        if field.key() == "memory" && text.ends_with('m') && amount.is_some() {
            let message = format!("{} counts thousandths of a byte", quoted(&text));
            self.report.warning(Code::InvalidValue, field, message).help("for mebibytes write `Mi`");
        }
        amount.filter(|_| verdict.is_ok())
    }

    pub(super) fn resources(&mut self, resources: &Field<'_>) {
        let limits = resources.get("limits").entries();
        let limits: HashMap<&str, _> = limits.iter().map(|(name, field)| (*name, self.resource(name, field))).collect();
        for (name, field) in resources.get("requests").entries() {
            let Some(request) = self.resource(name, &field) else { continue };
            // Devices and huge pages cannot be overcommitted.
            let is_exact = name.starts_with("hugepages-") || is_device(name);
            match limits.get(name) {
                Some(Some(limit)) if exceeds(request, *limit) => self.conflict(&field, "the request exceeds the limit"),
                Some(Some(limit)) if !exceeds(*limit, request) => {}
                Some(Some(_)) | None if is_exact => self.conflict(&field, "this resource needs an equal limit"),
                _ => {}
            }
        }
    }

    fn resource(&mut self, name: &str, field: &Field<'_>) -> Option<f64> {
        let verdict = match name.contains('/') {
            false if !is_standard(name) => Err("use `cpu`, `memory`, `ephemeral-storage` or a name with a domain"),
            _ => kubernetes::label_key(name),
        };
        self.verdict(field, Code::InvalidName, name, verdict);
        let amount = self.quantity(field)?;
        if is_device(name) && (amount - amount.round()).abs() >= 0.001 {
            self.report.error(Code::InvalidValue, field, "this resource comes in whole units");
        }
        Some(amount)
    }
}
