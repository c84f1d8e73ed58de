//! The keys above a rule file.
//!
//! These only look like YAML: Cursor leaves `*.ts` unquoted, and the Python plugin takes the rest of a line as it is.

use nunchi_runtime::document::{Document, Shape};

#[derive(Default)]
pub struct FrontMatter(Vec<Field>);

pub struct Field {
    /// With its parent, as in `trigger.tool`.
    pub key: String,
    pub value: String,
    items: Vec<String>,
    pub line: usize,
}

fn unquote(value: &str) -> &str {
    let value = value.trim();
    ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(value)
}

impl FrontMatter {
    pub(super) fn of(document: &Document) -> Self {
        let mut fields: Vec<Field> = Vec::new();
        let mut parent = "";
        for (index, line) in document.lines.iter().enumerate().take_while(|(_, line)| line.shape == Shape::Hidden) {
            let text = line.text.trim();
            if let (Some(item), Some(field)) = (text.strip_prefix("- "), fields.last_mut()) {
                field.items.push(unquote(item.split(" #").next().unwrap_or(item)).to_owned());
            } else if let Some((key, value)) = text.split_once(':').filter(|_| !text.starts_with('#')) {
                let nested = line.text.starts_with(char::is_whitespace);
                parent = if nested { parent } else { key };
                let key = if nested { format!("{parent}.{key}") } else { key.to_owned() };
                fields.push(Field { key, value: unquote(value).to_owned(), items: Vec::new(), line: index });
            }
        }
        Self(fields)
    }

    pub fn get(&self, key: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.key == key)
    }

    pub fn fields(&self) -> &[Field] {
        &self.0
    }

    /// The files that the document is about; none if it is about all.
    pub fn globs(&self) -> Vec<String> {
        let always = self.get("alwaysApply").is_some_and(|field| field.value == "true");
        let mut globs = Vec::new();
        for field in ["paths", "globs", "applyTo"].iter().filter_map(|key| self.get(key)).filter(|_| !always) {
            let mut depth = 0;
            let separates = |c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                c == ',' && depth == 0
            };
            let list = field.value.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(&field.value);
            let listed = list.split(separates).map(|glob| glob.trim().trim_matches(['"', '\'']).to_owned());
            globs.extend(listed.chain(field.items.iter().cloned()).filter(|glob| !glob.is_empty()));
        }
        if globs.iter().any(|glob| matches!(glob.as_str(), "**" | "**/*" | "*")) { Vec::new() } else { globs }
    }
}
