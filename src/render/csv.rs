//! Comma-separated values.

/// `text`, quoted if it must be.
pub fn cell(text: &str) -> String {
    if text.contains([',', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.to_owned() }
}

/// One line.
pub fn row(cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().map(|it| cell(&it)).collect::<Vec<_>>().join(",") + "\n"
}
