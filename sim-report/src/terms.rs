//! How advice names the options of the front end that shows it.

/// Spells an option, given its keyword, such as `max_cycles`. By default that is the keyword in backquotes.
#[derive(Clone, Copy, Debug)]
pub struct Terms(pub fn(&str) -> String);

impl Terms {
    pub(crate) fn option(self, keyword: &str) -> String {
        self.0(keyword)
    }
}

impl Default for Terms {
    fn default() -> Self {
        Self(|keyword| format!("`{keyword}`"))
    }
}
