//! What a series of health checks says about an endpoint.

use tokio::time::Instant;

use crate::config::Health;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Ready,
    /// It answers, but not with success, as an API server does while it shuts down gracefully.
    Unready,
    Unreachable,
}

/// In order of preference for new connections.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Up,
    #[default]
    Unchecked,
    Down,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Record {
    pub(super) status: Status,
    /// Consecutive verdicts that contradict the status.
    dissent: u32,
    /// Consecutive checks that got no answer.
    unanswered: u32,
    failing_since: Option<Instant>,
}

impl Record {
    #[must_use]
    pub(super) fn after(self, verdict: Verdict, rules: &Health) -> Self {
        let ready = verdict == Verdict::Ready;
        let (suggested, needed) = if ready { (Status::Up, rules.rise) } else { (Status::Down, rules.fall) };
        let settled = self.status == suggested || self.status == Status::Unchecked || self.dissent + 1 >= needed;
        Self {
            status: if settled { suggested } else { self.status },
            dissent: if settled { 0 } else { self.dissent + 1 },
            unanswered: if verdict == Verdict::Unreachable { self.unanswered.saturating_add(1) } else { 0 },
            failing_since: (!ready).then(|| self.failing_since.unwrap_or_else(Instant::now)),
        }
    }

    /// Whether its clients would be better off starting again elsewhere.
    pub(super) fn is_dead(self, rules: &Health) -> bool {
        let grace_is_over = self.failing_since.is_some_and(|since| since.elapsed() >= rules.unready_grace);
        self.status == Status::Down && (self.unanswered >= rules.fall || grace_is_over)
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Ready, Unreachable, Unready};
    use super::*;

    fn after(verdicts: &[Verdict]) -> Record {
        verdicts.iter().fold(Record::default(), |record, &verdict| record.after(verdict, &Health::default()))
    }

    #[test]
    fn the_first_verdict_decides_and_later_ones_need_a_run() {
        assert_eq!(after(&[Ready]).status, Status::Up);
        assert_eq!(after(&[Unready]).status, Status::Down);
        assert_eq!(after(&[Ready, Unready, Unready, Ready, Unready, Unready]).status, Status::Up);
        assert_eq!(after(&[Ready, Unready, Unreachable, Unready]).status, Status::Down);
        assert_eq!(after(&[Unready, Ready, Unready, Ready]).status, Status::Down);
        assert_eq!(after(&[Unready, Ready, Ready]).status, Status::Up);
    }

    #[tokio::test(start_paused = true)]
    async fn death_takes_a_run_of_silence_or_the_whole_grace() {
        let rules = Health::default();
        assert!(!after(&[Unreachable]).is_dead(&rules));
        assert!(after(&[Ready, Unreachable, Unreachable, Unreachable]).is_dead(&rules));
        assert!(!after(&[Unreachable, Unreachable, Unreachable, Ready]).is_dead(&rules));

        let unready = after(&[Unready; 10]);
        assert!(!unready.is_dead(&rules));
        tokio::time::advance(rules.unready_grace).await;
        assert!(unready.is_dead(&rules));
    }
}
