//! Turns the data files into code, which costs the hook nothing at start-up.

#[path = "build/delimiter.rs"]
mod delimiter;
#[path = "build/syntax.rs"]
mod syntax;

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};
use std::{env, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    // A cache is only good for the code that wrote it, also between two builds of one version.
    let mut sources = DefaultHasher::new();
    hash_tree(Path::new("src"), &mut sources)?;
    hash_tree(Path::new("data"), &mut sources)?;
    println!("cargo::rustc-env=RUNTIME_BUILD={:x}", sources.finish());
    println!("cargo::rerun-if-changed=src\ncargo::rerun-if-changed=data");

    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("approaches.rs"), approaches()?)?;
    fs::write(Path::new(&out).join("syntax.rs"), syntax::tables()?)?;
    Ok(fs::write(Path::new(&out).join("programs.rs"), programs()?)?)
}

fn approaches() -> Result<String, Box<dyn Error>> {
    let table: toml::Table = fs::read_to_string("data/approaches.toml")?.parse()?;
    let mut entries = String::new();
    for approach in table["approach"].as_array().ok_or("no approaches")?.iter().filter_map(toml::Value::as_table) {
        let field = |(key, value): (&String, &toml::Value)| {
            format!("{key}: {}{value}, ", if value.is_array() { "&" } else { "" })
        };
        writeln!(entries, "Approach {{ {} ..Approach::default() }},", approach.iter().map(field).collect::<String>())?;
    }
    Ok(format!("vec![{entries}]"))
}

fn programs() -> Result<String, Box<dyn Error>> {
    let table: toml::Table = fs::read_to_string("data/programs.toml")?.parse()?;
    let mut arms = String::new();
    for program in table["program"].as_array().ok_or("no programs")?.iter().filter_map(toml::Value::as_table) {
        let mut fields = String::new();
        for (key, value) in program {
            match (key.as_str(), value.as_str()) {
                ("names" | "example", _) => {}
                ("behaviour", Some(behaviour)) => {
                    let variant: String =
                        behaviour.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
                    write!(fields, "behaviour: Behaviour::{variant}, ")?;
                }
                _ if value.is_array() => write!(fields, "{key}: &{value}, ")?,
                _ => write!(fields, "{key}: {value}, ")?,
            }
        }
        let names: Vec<String> =
            program["names"].as_array().ok_or("no names")?.iter().map(ToString::to_string).collect();
        writeln!(arms, "{} => Some(&Program {{ {fields} ..UNKNOWN }}),", names.join(" | "))?;
    }
    Ok(format!("match name {{\n{arms}_ => None,\n}}"))
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_file() {
        return fs::read(path).map(|bytes| hasher.write(&bytes));
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash_tree(entry, hasher))
}
