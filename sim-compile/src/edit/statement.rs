//! Finds the statements around a token.

use std::ops::Range;

use super::SourceText;

/// Deeper statements are taken as simple ones.
const MOST_NESTING: usize = 200;

/// What a statement is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// One in braces.
    Block,
    /// `for`, `while` or `do`.
    Loop,
    /// `if` or `switch`.
    Branch,
    /// An expression or a declaration.
    Simple,
}

/// A statement in a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// All of it, without its labels.
    pub tokens: Range<usize>,
    /// What it is.
    pub kind: StatementKind,
    /// If it is the body of a branch or a loop and has no braces, the keyword that it belongs to.
    pub(super) owner: Option<usize>,
}

impl SourceText {
    /// The braces that are open at `token`, the outermost first.
    fn open_braces(&self, token: usize) -> Vec<usize> {
        let mut open = Vec::new();
        for earlier in 0..token {
            match self.word(earlier) {
                "{" => open.push(earlier),
                "}" => _ = open.pop(),
                _ => {}
            }
        }
        open
    }

    /// Whether the brace at `token` opens the body of a function or a lambda.
    fn opens_body(&self, token: usize) -> bool {
        let is_qualifier = |&it: &usize| ["const", "noexcept", "override", "final", "mutable"].contains(&self.word(it));
        (0..token).rev().find(|it| !is_qualifier(it)).is_some_and(|last| [")", "]"].contains(&self.word(last)))
    }

    /// The statements that hold `token`, from the one directly in its function's body inward. Blocks are left out.
    pub fn statements_at(&self, token: usize) -> Vec<Statement> {
        let (mut found, mut searched) = (Vec::<Statement>::new(), 0);
        for brace in self.open_braces(token) {
            // A second body is that of a lambda, whose statements alone count.
            let is_in_simple =
                found.last().is_none_or(|it| it.kind == StatementKind::Simple && it.tokens.contains(&brace));
            if is_in_simple && brace >= searched && self.opens_body(brace) {
                found.clear();
                searched = brace + 1;
                self.statement(brace, None, token, (&mut found, 0));
                found.reverse();
            }
        }
        found
    }

    /// Parses the statement at `start`, and gives its end. If it holds `target`, it is added to `found` after its parts.
    fn statement(
        &self,
        mut start: usize,
        owner: Option<usize>,
        target: usize,
        (found, depth): (&mut Vec<Statement>, usize),
    ) -> Option<usize> {
        while ["case", "default"].contains(&self.word(start)) {
            let is_colon = |&it: &usize| self.word(it) == ":" && self.word(it + 1) != ":" && self.word(it - 1) != ":";
            start = (start + 1..self.tokens()).find(is_colon)? + 1;
        }
        let after_head = || match start + 1 + usize::from(self.word(start + 1) == "constexpr") {
            condition if self.word(condition) == "(" => self.partner(condition).map(|close| close + 1),
            // A macro such as `ASCEND_IS_AIV` brings its own brackets.
            condition => Some(condition + 1),
        };
        let mut part = |at: usize, owner: Option<usize>| self.statement(at, owner, target, (found, depth + 1));
        let (kind, end) = match if depth < MOST_NESTING { self.word(start) } else { "" } {
            "{" => {
                let (close, mut next) = (self.partner(start)?, start + 1);
                while next < close && (start..close).contains(&target) {
                    next = part(next, None)?;
                }
                (StatementKind::Block, close + 1)
            }
            "if" => match part(after_head()?, Some(start))? {
                end if self.word(end) == "else" => (StatementKind::Branch, part(end + 1, Some(end))?),
                end => (StatementKind::Branch, end),
            },
            "switch" => (StatementKind::Branch, part(after_head()?, Some(start))?),
            "for" | "while" => (StatementKind::Loop, part(after_head()?, Some(start))?),
            "do" => (StatementKind::Loop, self.partner(part(start + 1, Some(start))? + 1)? + 2),
            _ => {
                let last = self.outermost(start..self.tokens()).find(|&it| [";", "}"].contains(&self.word(it)))?;
                (StatementKind::Simple, if self.word(last) == ";" { last + 1 } else { last.max(start + 1) })
            }
        };
        let is_wanted = kind != StatementKind::Block && (start..end).contains(&target);
        found.extend(is_wanted.then_some(Statement { tokens: start..end, kind, owner }));
        Some(end)
    }

    /// The first token of the outermost declaration that holds `token`.
    pub fn top_declaration(&self, token: usize) -> usize {
        let inner = self.open_braces(token).first().copied().unwrap_or(token);
        (0..inner).rev().find(|&it| [";", "}"].contains(&self.word(it))).map_or(0, |end| end + 1)
    }
}
