//! A lockfile as text, laid out to be read in a pull request.

use nunchi_runtime::lockfile::{Delivery, Lockfile, Rule, VERSION};
use serde::Serialize;
use serde_json::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

const HEADER: &str = r#"# Written by `nunchi compile`. Do not edit: correct a rule beside its passage, or in nunchi.toml.
# Where left out: role = "occasion", strength = "inject", origin = "inferred"."#;

pub fn render(Lockfile { preamble, rules }: &Lockfile) -> String {
    let mut text = format!("{HEADER}\nversion = {VERSION}\n");
    if !preamble.wrappers.is_empty() {
        text += &format!("wrappers = {}\n", inline(&preamble.wrappers.clone().into()));
    }
    if preamble.delivery != Delivery::default() {
        table(&mut text, "[delivery]", &preamble.delivery);
    }
    table(&mut text, "[documents]", &preamble.documents);
    table(&mut text, "[activities]", &preamble.activities);
    table(&mut text, "[patterns]", &preamble.patterns);
    for rule in rules {
        let named = preamble.triggers_at(&rule.at).map_or(0, |triggers| triggers.len());
        table(&mut text, "[[rule]]", &Rule { triggers: rule.triggers[named..].to_vec(), ..rule.clone() });
    }
    text
}

fn table(text: &mut String, header: &str, content: &impl Serialize) {
    let Ok(Value::Object(entries)) = serde_json::to_value(content) else { return };
    if !entries.is_empty() {
        text.extend(["\n", header, "\n"]);
    }
    for (key, value) in entries {
        let written = match (key.as_str(), &value) {
            ("text", Value::Array(runs)) => list(runs.iter().filter_map(Value::as_str).map(passage).collect()),
            (_, Value::Array(items)) if items.iter().all(Value::is_object) => list(items.iter().map(inline).collect()),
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
            let unescaped = string.as_basic_pretty().or_else(|| string.as_literal());
            unescaped.unwrap_or_else(|| string.as_basic()).to_toml_value()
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
