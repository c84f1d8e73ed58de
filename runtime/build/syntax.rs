//! Turns `data/syntax.toml` into the tables that `src/code/syntax.rs` describes.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use toml::{Table, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub fn tables() -> Result<String> {
    let data: Table = fs::read_to_string("data/syntax.toml")?.parse()?;
    let section = |name: &str| data.get(name).and_then(Value::as_table).ok_or(format!("syntax.toml has no [{name}]"));
    let sections = Sections { forms: section("form")?, languages: section("language")?, after: section("after")? };
    let mut code = String::from("Syntax { forms: &[\n");
    for (name, form) in sections.forms {
        writeln!(code, "{},", sections.form(form).map_err(|error| format!("form.{name}: {error}"))?)?;
    }
    code += "], languages: &[\n";
    for (name, language) in sections.languages {
        writeln!(code, "{},", sections.language(language).map_err(|error| format!("language.{name}: {error}"))?)?;
    }
    Ok(code + &format!("], other: {} }}", index(sections.languages, "other")?))
}

struct Sections<'a> {
    forms: &'a Table,
    languages: &'a Table,
    after: &'a Table,
}

impl Sections<'_> {
    fn form(&self, form: &Value) -> Result<String> {
        let mut fields = String::new();
        for (key, value) in form.as_table().ok_or("not a table")? {
            let word = value.as_str().unwrap_or_default();
            let code = match key.as_str() {
                "example" => continue,
                "is" => format!("Content::{}", word.get(..1).ok_or("`is` is empty")?.to_uppercase() + &word[1..]),
                "open" | "close" | "unless" | "escape" => patterns(value)?,
                "after" => format!("Some({})", patterns(self.after.get(word).ok_or("no such list in [after]")?)?),
                "inside" => format!("&{:?}", self.form_indexes(Some(value))?),
                "language" => format!("Some({})", index(self.languages, word)?),
                _ => value.to_string(),
            };
            write!(fields, "{key}: {code}, ")?;
        }
        Ok(format!("Form {{ {fields}..Form::PLAIN }}"))
    }

    fn language(&self, language: &Value) -> Result<String> {
        let mut forms = self.form_indexes(language.get("forms"))?;
        if let Some(like) = language.get("like").and_then(Value::as_str) {
            forms.extend(self.form_indexes(self.languages.get(like).ok_or("`like` names no language")?.get("forms"))?);
        }
        let [files, interpreters] = ["files", "interpreters"].map(|key| strings(language.get(key)));
        Ok(format!("Language {{ files: &{files:?}, interpreters: &{interpreters:?}, forms: &{forms:?} }}"))
    }

    fn form_indexes(&self, names: Option<&Value>) -> Result<Vec<usize>> {
        strings(names).into_iter().map(|name| index(self.forms, name)).collect()
    }
}

fn index(table: &Table, name: &str) -> Result<usize> {
    Ok(table.keys().position(|key| key == name).ok_or(format!("nothing is named {name}"))?)
}

fn strings(list: Option<&Value>) -> Vec<&str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
}

fn patterns(list: &Value) -> Result<String> {
    let one = |source| Ok(format!("Pattern(&[{}])", crate::delimiter::steps(source)?.join(", ")));
    Ok(format!("&[{}]", strings(Some(list)).into_iter().map(one).collect::<Result<Vec<_>>>()?.join(", ")))
}
