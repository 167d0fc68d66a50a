//! The `explain` command, and the rule reference that is made of the same text.

use anyhow::bail;

use super::report::severity_name;
use crate::rules::{RULES, Rule};

pub(super) fn render(name: Option<&str>) -> anyhow::Result<String> {
    let Some(name) = name else { return Ok(list()) };
    if let Some(rule) = RULES.iter().find(|rule| rule.name == name) {
        return Ok(page(rule, "#"));
    }
    let distances = RULES.iter().map(|rule| (strsim::osa_distance(name, rule.name), rule.name));
    match distances.min() {
        Some((..=3, nearest)) => bail!("there is no rule `{name}`: did you mean `{nearest}`?"),
        _ => bail!("there is no rule `{name}`; `hlsl-bindings explain` lists them"),
    }
}

fn list() -> String {
    let width = RULES.iter().map(|rule| rule.name.len()).max().unwrap_or_default();
    let row = |rule: &&Rule| {
        format!("{:width$}  {:7}  {}\n", rule.name, severity_name(rule.severity), summary(rule))
    };
    RULES.iter().map(row).collect()
}

fn page(rule: &Rule, heading: &str) -> String {
    let level = severity_name(rule.severity);
    format!("{heading} {}\n\nDefault level: {level}.\n\n{}\n", rule.name, documentation(rule))
}

pub(super) fn documentation(rule: &Rule) -> String {
    let lines = rule.documentation.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The first paragraph, on one line.
pub(super) fn summary(rule: &Rule) -> String {
    documentation(rule).split("\n\n").next().unwrap_or_default().replace('\n', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTRODUCTION: &str = "\
# Rules

<!-- Generated from the doc comments in server/src/rules by `UPDATE_GENERATED=1 cargo test --lib`. -->

An **error** means that DXC rejects the shader with these flags, but for the
[known differences](dxc.md#known-differences). A **warning** means that it compiles but misbehaves,
or that an error could not be proved. A **hint** is harmless today. A rule may report below its
default level. [Configuration](configuration.md#rule-levels-and-suppression) says how to
change a level or silence a finding, and `hlsl-bindings explain RULE` prints a section of this page.

| Rule | Default | Fault |
|---|---|---|
";

    #[test]
    fn the_rule_reference_is_fresh() {
        let mut text = INTRODUCTION.to_owned();
        for rule in RULES {
            let (name, level) = (rule.name, severity_name(rule.severity));
            text += &format!(
                "| [`{name}`](#{name}) | {level} | {} |\n",
                summary(rule).replace('|', "\\|")
            );
        }
        text.extend(RULES.iter().map(|rule| format!("\n{}", page(rule, "##"))));
        crate::generated::assert_fresh("docs/rules.md", &text);
    }
}
