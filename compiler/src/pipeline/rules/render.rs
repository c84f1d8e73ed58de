//! A lockfile as text, laid out to be read in a pull request.

use nunchi_runtime::lockfile::{Delivery, Lockfile, VERSION};
use serde::Serialize;
use serde_json::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

const HEADER: &str =
    "# Written by `nunchi compile`. Do not edit: correct a rule beside its passage, or in nunchi.toml.";

pub fn render(lockfile: &Lockfile) -> String {
    let mut text = format!("{HEADER}\nversion = {VERSION}\n");
    if lockfile.preamble.delivery != Delivery::default() {
        table(&mut text, "[delivery]", &lockfile.preamble.delivery);
    }
    table(&mut text, "[patterns]", &lockfile.preamble.patterns);
    lockfile.rules.iter().for_each(|rule| table(&mut text, "[[rule]]", rule));
    text
}

fn table(text: &mut String, header: &str, content: &impl Serialize) {
    text.extend(["\n", header, "\n"]);
    let Ok(Value::Object(entries)) = serde_json::to_value(content) else { return };
    for (key, value) in entries {
        let written = match (key.as_str(), &value) {
            ("text", Value::Array(runs)) => {
                list(runs.iter().map(|run| passage(run.as_str().unwrap_or_default())).collect())
            }
            ("triggers" | "needs", Value::Array(items)) => list(items.iter().map(inline).collect()),
            _ => inline(&value),
        };
        text.extend([&key.to_toml_key(), " = ", &written, "\n"]);
    }
}

fn list(items: Vec<String>) -> String {
    match &items[..] {
        [only] => format!("[{only}]"),
        _ => format!("[\n{}]", items.iter().map(|item| format!("  {item},\n")).collect::<String>()),
    }
}

/// Over several lines, unless one of them could be taken for an entry's header or a merge marker.
fn passage(run: &str) -> String {
    let is_confusing =
        |line: &str| ["[[", "<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|start| line.starts_with(start));
    let string = TomlStringBuilder::new(run);
    if run.lines().any(is_confusing) { string.as_basic() } else { string.as_default() }.to_toml_value()
}

pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => {
            let string = TomlStringBuilder::new(text);
            string
                .as_basic_pretty()
                .or_else(|| string.as_literal())
                .unwrap_or_else(|| string.as_basic())
                .to_toml_value()
        }
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entries: Vec<String> =
                entries.iter().map(|(key, value)| format!("{} = {}", key.to_toml_key(), inline(value))).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        other => other.to_string(),
    }
}
