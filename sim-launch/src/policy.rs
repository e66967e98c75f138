//! Which findings fail a run.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use sim_core::input::unknown;
use sim_core::report::{Finding, FindingKind, Severity};

/// What the user wants done with a kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    /// Count it, but do not show it.
    Allow,
    /// Show it without failing.
    Warn,
    /// Fail.
    Deny,
}

/// The levels that the user chose.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    kinds: BTreeMap<FindingKind, Level>,
    /// For warnings whose kind has no level of its own.
    warnings: Option<Level>,
}

impl Policy {
    /// Sets the level of each named kind, or of `warnings`. The strictest level wins for a name in several lists.
    pub fn choose(&mut self, allow: &[String], warn: &[String], deny: &[String]) -> Result<()> {
        for (level, names) in [(Level::Allow, allow), (Level::Warn, warn), (Level::Deny, deny)] {
            for name in names {
                let spelled = name.to_lowercase().replace('_', "-");
                if let Some(&(kind, _)) = FindingKind::NAMED.iter().find(|(_, known)| *known == spelled) {
                    self.kinds.insert(kind, level);
                } else {
                    let known = FindingKind::NAMED.iter().map(|&(_, known)| known).chain(["warnings"]);
                    ensure!(spelled == "warnings", unknown("kind of finding", name, known));
                    self.warnings = Some(level);
                }
            }
        }
        Ok(())
    }

    fn level<D>(&self, finding: &Finding<D>) -> Option<Level> {
        self.kinds.get(&finding.kind).copied().or(self.warnings.filter(|_| finding.severity == Severity::Warning))
    }

    /// Changes the severities of `findings`, and takes out and returns those that are allowed.
    ///
    /// A launch that was not `completed` has no result, so it keeps its errors if it would otherwise pass.
    pub(crate) fn apply<D>(&self, findings: &mut Vec<Finding<D>>, completed: bool) -> Vec<Finding<D>> {
        let fails = |finding: &Finding<D>| self.level(finding).is_none_or(|level| level == Level::Deny);
        let is_error = |finding: &&Finding<D>| finding.severity == Severity::Error;
        let keep_errors = !completed && !findings.iter().filter(is_error).any(fails);
        let mut allowed = Vec::new();
        for mut finding in std::mem::take(findings) {
            match self.level(&finding).filter(|_| !(keep_errors && finding.severity == Severity::Error)) {
                Some(Level::Allow) => {
                    allowed.push(finding);
                    continue;
                }
                Some(Level::Warn) => finding.severity = Severity::Warning,
                Some(Level::Deny) => finding.severity = Severity::Error,
                None => {}
            }
            findings.push(finding);
        }
        findings.sort_by_key(|finding| finding.severity);
        allowed
    }
}
