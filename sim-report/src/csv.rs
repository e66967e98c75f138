//! Comma-separated values.

/// One line for each of `rows`.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(as_text)).expect("a vector takes any bytes");
    }
    writer.into_inner().expect("a vector takes any bytes")
}

/// A spreadsheet runs a cell that starts like a formula, even in quotes. After an apostrophe it stays text.
fn as_text(cell: String) -> String {
    let starts_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula && !cell.parse().is_ok_and(f64::is_finite) { format!("'{cell}") } else { cell }
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let cells = ["=1+1", " +A1", "-2+3", "@x.npy", "-1.5", "a=b", "x, \"y\""].map(String::from);
    assert_eq!(table([cells.into()]), b"'=1+1,' +A1,'-2+3,'@x.npy,-1.5,a=b,\"x, \"\"y\"\"\"\n");
}
