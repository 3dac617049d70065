//! What `just bench` measured. The book's charts and the terminal's table are both made from this.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{Workbook, files};

/// The one stored set of results, from the workbook's root.
pub const STORED: &str = "book/results/stages.json";

/// Every workload on every stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    /// The processor, the kernel and the compiler.
    pub machine: String,
    /// How each figure was taken.
    pub method: String,
    /// What was measured, such as `05` or `yours`.
    pub columns: Vec<String>,
    /// One for each workload.
    pub rows: Vec<Row>,
}

/// One workload.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// One word.
    pub name: String,
    /// What it does, and what its figure counts. More is always better.
    pub description: String,
    /// The stages whose chapters chart it.
    pub chapters: Vec<u8>,
    /// One for each column, or `None` where that cannot run it.
    pub figures: Vec<Option<f64>>,
}

impl Results {
    /// Reads the stored results.
    pub fn stored(workbook: &Workbook) -> Result<Self> {
        serde_json::from_str(&files::read(&workbook.path(STORED))?).context(STORED)
    }

    /// A Markdown table that also reads well in a terminal. Under each figure is its ratio to the
    /// one on its left.
    pub fn table(&self) -> String {
        let line = |name: &str, cells: Vec<String>| {
            let cells = String::from_iter(cells.iter().map(|cell| format!(" {cell:>6} |")));
            format!("| {name:<11} |{cells}\n")
        };
        let mut table = line("workload", self.columns.clone());
        table += &line("-----------", vec!["-----:".into(); self.columns.len()]);
        for row in &self.rows {
            let figures = row
                .figures
                .iter()
                .map(|figure| figure.map_or("–".into(), short));
            table += &line(&row.name, figures.collect());
            let changes = (0..self.columns.len()).map(|column| row.change(column));
            table += &line("", changes.map(Option::unwrap_or_default).collect());
        }
        table
    }
}

impl Row {
    /// The ratio of a column's figure to the one before, such as `×1.25`.
    pub fn change(&self, column: usize) -> Option<String> {
        let ratio = self.figures[column]? / self.figures[column.checked_sub(1)?]?;
        Some(format!("×{}", three_digits(ratio)))
    }
}

/// A figure to three digits, such as `12.3M`.
pub fn short(figure: f64) -> String {
    let scales = [(1e6, "M"), (1e3, "k")];
    let fits = |&(scale, _): &(f64, &str)| figure >= scale;
    let (scale, suffix) = scales.into_iter().find(fits).unwrap_or((1.0, ""));
    three_digits(figure / scale) + suffix
}

fn three_digits(number: f64) -> String {
    let decimals =
        usize::from(number < 100.0) + usize::from(number < 10.0) + usize::from(number < 0.01);
    format!("{number:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_is_compared_with_the_one_before() {
        let results = Results {
            machine: String::new(),
            method: String::new(),
            columns: ["01", "02", "03"].map(String::from).into(),
            rows: vec![Row {
                name: "yield".into(),
                description: String::new(),
                chapters: vec![],
                figures: vec![None, Some(800e3), Some(12.34e6)],
            }],
        };
        let table = results.table();
        assert!(
            table.contains("| yield       |      – |   800k |  12.3M |"),
            "{table}"
        );
        assert!(
            table.contains("|             |        |        |  ×15.4 |"),
            "{table}"
        );
    }
}
