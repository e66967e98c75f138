//! Predicted against measured times, as text and JSON.

use std::ops::Range;

use serde_json::{Value, json};
use sim_core::product::Product;
use sim_launch::study::measurements::Row;
use sim_study::fit::{Fit, mean_error};

use super::json::SCHEMA;
use super::style::{FAINT, STRONG, counted, paint, table};

/// The plot has this many columns on each side of zero, each for [`PERCENT_PER_COLUMN`].
const PLOT_COLUMNS: usize = 12;
const PERCENT_PER_COLUMN: f64 = 2.0;

/// The indices of each family's rows.
fn families(rows: &[Row]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    rows.chunk_by(|a, b| a.family == b.family).map(move |family| {
        end += family.len();
        end - family.len()..end
    })
}

fn mean(rows: &[Row], predicted: &[f64], among: Range<usize>) -> f64 {
    mean_error(&predicted[among.clone()], &rows[among].iter().map(|row| row.measured_us).collect::<Vec<_>>())
}

fn percent(share: f64) -> String {
    format!("{:5.1}%", 100.0 * share)
}

/// A bar to the left for a prediction that is too short, and to the right for one that is too long.
fn plot(error: f64) -> String {
    let bar = "█".repeat(((100.0 * error.abs() / PERCENT_PER_COLUMN).round() as usize).min(PLOT_COLUMNS));
    if error < 0.0 { format!("{bar:>PLOT_COLUMNS$}|") } else { format!("{:PLOT_COLUMNS$}|{bar}", "") }
}

/// The rows with their predictions.
pub struct Validation<'a> {
    /// The measurements.
    pub rows: &'a [Row],
    /// One task time for each.
    pub predicted: &'a [f64],
}

impl Validation<'_> {
    fn error(&self, row: usize) -> f64 {
        self.predicted[row] / self.rows[row].measured_us - 1.0
    }

    fn worst(&self) -> usize {
        (0..self.rows.len()).max_by(|&a, &b| self.error(a).abs().total_cmp(&self.error(b).abs())).unwrap_or(0)
    }

    /// The whole result.
    pub fn json(&self) -> Value {
        let row = |(index, row): (usize, &Row)| {
            json!({
                "id": row.id, "family": row.family, "source": row.source, "published_us": row.measured_us,
                "predicted_us": self.predicted[index], "error": self.error(index),
            })
        };
        let family = |among: Range<usize>| json!({"name": self.rows[among.start].family, "mean_error": mean(self.rows, self.predicted, among)});
        json!({
            "schema": SCHEMA,
            "rows": self.rows.iter().enumerate().map(row).collect::<Value>(),
            "families": families(self.rows).map(family).collect::<Value>(),
            "mean_error": mean(self.rows, self.predicted, 0..self.rows.len()),
            "largest_error": self.error(self.worst()).abs(),
        })
    }

    /// A table with a plot of the errors, family by family.
    pub fn text(&self) -> String {
        let width = self.rows.iter().map(|row| row.id.len()).max().unwrap_or(0);
        let edge = PLOT_COLUMNS as f64 * PERCENT_PER_COLUMN;
        let mut text =
            format!("  {:width$}  published us  predicted us    error  -{edge}%{:8}0{:8}+{edge}%\n", "", "", "");
        for among in families(self.rows) {
            let (first, error) = (&self.rows[among.start], mean(self.rows, self.predicted, among.clone()));
            text += &format!("{}: mean error {}\n", paint(STRONG, &first.family), percent(error).trim_start());
            for (index, row) in among.map(|index| (index, &self.rows[index])) {
                let (predicted, error) = (self.predicted[index], self.error(index));
                text += &format!(
                    "  {:width$}  {:12.2}  {predicted:12.2}  {:+6.1}%  {}\n",
                    row.id,
                    row.measured_us,
                    100.0 * error,
                    plot(error)
                );
            }
            text += &format!("  {}\n", paint(FAINT, &first.source));
        }
        let (all, worst) = (mean(self.rows, self.predicted, 0..self.rows.len()), self.worst());
        let rows = counted(self.rows.len() as u64, "row");
        let (all, most) = (percent(all), percent(self.error(worst).abs()));
        text + "\n"
            + &paint(
                STRONG,
                format!(
                    "{rows}: mean error {}, largest {} ({})",
                    all.trim_start(),
                    most.trim_start(),
                    self.rows[worst].id
                ),
            )
            + "\n"
    }
}

/// A fit with what it was made on.
pub struct Calibration<'a> {
    /// The measurements.
    pub rows: &'a [Row],
    /// The numbers that were fitted.
    pub paths: &'a [String],
    /// The first row's product, before and after.
    pub products: [&'a Product; 2],
    /// The result.
    pub fit: &'a Fit,
}

impl Calibration<'_> {
    fn values(&self, path: &str) -> [f64; 2] {
        self.products.map(|product| {
            product.facts().iter().find(|fact| fact.0.eq_ignore_ascii_case(path)).map_or(f64::NAN, |fact| fact.1.value)
        })
    }

    /// The mean error of each family and of all: before, after, and when left out.
    fn errors(&self) -> impl Iterator<Item = (&str, [f64; 3])> {
        let named = families(self.rows).map(|among| (self.rows[among.start].family.as_str(), among));
        named.chain([("all", 0..self.rows.len())]).map(|(name, among)| {
            (
                name,
                [&self.fit.before, &self.fit.after, &self.fit.held_out]
                    .map(|predicted| mean(self.rows, predicted, among.clone())),
            )
        })
    }

    /// The whole result.
    pub fn json(&self) -> Value {
        let number =
            |path: &String| json!({"path": path, "before": self.values(path)[0], "after": self.values(path)[1]});
        let errors = self.errors().map(
            |(name, [before, after, out])| json!({"family": name, "before": before, "after": after, "left_out": out}),
        );
        json!({"schema": SCHEMA, "numbers": self.paths.iter().map(number).collect::<Value>(), "errors": errors.collect::<Value>()})
    }

    /// The numbers and the errors, before and after.
    pub fn text(&self) -> String {
        let row = |name: &str, cells: &[String]| [&[name.to_owned()], cells].concat();
        let mut numbers = vec![row(&self.products[0].name, &["before", "after"].map(String::from))];
        numbers.extend(self.paths.iter().map(|path| row(path, &self.values(path).map(|value| value.to_string()))));
        let mut errors = vec![row("mean error", &["before", "after", "left out"].map(String::from))];
        errors.extend(self.errors().map(|(name, errors)| row(name, &errors.map(percent))));
        let note = "note: `left out` is a family's error when the last round fits only the others, to first order";
        format!("{}\n{}\n{}\n", table(&numbers), table(&errors), paint(FAINT, note))
    }
}
