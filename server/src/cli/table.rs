//! Tables for people, as aligned text or as Markdown. A cell stays text in both.

use super::report::printable;

pub(super) struct Table<const N: usize> {
    /// The tool's own words.
    pub(super) title: String,
    pub(super) headings: [&'static str; N],
    pub(super) rows: Vec<[String; N]>,
}

impl<const N: usize> Table<N> {
    /// The columns that hold anything.
    fn columns(&self) -> Vec<usize> {
        (0..N).filter(|&column| self.rows.iter().any(|row| !row[column].is_empty())).collect()
    }

    pub(super) fn text(&self) -> String {
        let columns = self.columns();
        let rows = [self.headings.map(str::to_owned)].into_iter();
        let rows = Vec::from_iter(
            rows.chain(self.rows.iter().map(|row| row.each_ref().map(|it| printable(it)))),
        );
        let widths: [usize; N] = std::array::from_fn(|column| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
        });
        let line = |row: &[String; N]| {
            let pad = |column: usize| " ".repeat(widths[column] - row[column].chars().count());
            let line =
                String::from_iter(columns.iter().map(|&it| format!("  {}{}", row[it], pad(it))));
            format!("{}\n", line.trim_end())
        };
        format!("{}\n{}\n", self.title, String::from_iter(rows.iter().map(line)))
    }

    /// The rows past `limit` bytes are only counted.
    pub(super) fn markdown(&self, limit: usize) -> String {
        let columns = self.columns();
        let line = |cell: &dyn Fn(usize) -> String| {
            format!("| {} |\n", Vec::from_iter(columns.iter().map(|&it| cell(it))).join(" | "))
        };
        let mut text = format!("### {}\n\n", self.title);
        text.extend([line(&|it| self.headings[it].to_owned()), line(&|_| "---".to_owned())]);
        for (shown, row) in self.rows.iter().enumerate() {
            let row = line(&|it| code(&row[it]).replace('|', r"\|"));
            if text.len() + row.len() > limit {
                return text + &format!("\nAnd {} more.\n\n", self.rows.len() - shown);
            }
            text += &row;
        }
        text + "\n"
    }
}

/// A code span, in which nothing is a link, a mention or HTML.
pub(super) fn code(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    if text.is_empty() {
        String::new()
    } else {
        format!("{fence}{pad}{}{pad}{fence}", printable(text))
    }
}

/// The first few, and how many more there are.
pub(super) fn listed(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 3;
    let mut items = items.into_iter();
    let shown = Vec::from_iter(items.by_ref().take(SHOWN)).join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `a.hlsl:main`, with the build's name where the file has several.
pub(super) fn shader_name(file: &str, entry: Option<&str>, build: Option<&str>) -> String {
    let build = build.filter(|build| Some(*build) != entry).map(|build| format!(" [{build}]"));
    format!(
        "{file}{}{}",
        entry.map(|it| format!(":{it}")).unwrap_or_default(),
        build.unwrap_or_default()
    )
}
