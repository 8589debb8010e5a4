//! Spotting `mode: 644`, which is decimal, where `0644` was meant.

use crate::Mode;
use crate::diagnostic::{At, Code, Report};

pub(crate) fn check(mode: Option<Mode>, is_directory: bool, at: At<'_>, report: &mut Report) {
    let Some(mode) = mode.filter(|mode| mode.bits() <= 7777 && !is_usual(mode.bits(), is_directory)) else { return };
    let digits = mode.bits().to_string();
    if u32::from_str_radix(&digits, 8).is_ok_and(|meant| is_usual(meant, is_directory)) {
        let message = format!("mode {digits} is decimal, and means the unusual {mode}");
        report.warning(Code::DecimalMode, at.key("mode"), message).help(format!("write `0{digits}`"));
    }
}

fn is_usual(mode: u32, is_directory: bool) -> bool {
    const READ: u32 = 4;
    const WRITE: u32 = 2;
    const RUN: u32 = 1;
    let [owner, group, other] = [6, 3, 0].map(|shift| mode >> shift & 7);
    let narrows = owner & group == group && group & other == other;
    let readable_if_usable = [owner, group, other].iter().all(|class| *class == 0 || class & READ != 0);
    let runs_wherever_read = [(owner, group), (group, other)]
        .iter()
        .all(|(inner, outer)| inner & RUN == 0 || outer & READ == 0 || outer & RUN != 0);
    let special_bits_fit = if is_directory {
        owner & RUN != 0 && mode & 0o4000 == 0 && (mode & 0o3000 == 0 || owner & WRITE != 0)
    } else {
        mode & 0o1000 == 0 && (mode & 0o6000 == 0 || owner & RUN != 0 && other & WRITE == 0)
    };
    mode == 0 || owner & READ != 0 && narrows && readable_if_usable && runs_wherever_read && special_bits_fit
}
