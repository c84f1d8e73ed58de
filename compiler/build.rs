//! Embeds the data files, and links the hook for a quick start.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    link_hook();
    println!("cargo::rerun-if-changed=data");
    let mut code = String::new();
    for (constant, folder) in [("LEXICONS", "lexicon"), ("CATALOGUE", "catalogue"), ("PACKS", "packs")] {
        let mut paths: Vec<_> =
            fs::read_dir(Path::new("data").join(folder))?.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        code += &format!("pub(crate) const {constant}: &[(&str, &str)] = &[");
        for path in paths {
            let text = embedded(&path).map_err(|error| format!("{}: {error}", path.display()))?;
            code += &format!("({:?}, {text:?}),", path.file_stem().unwrap_or_default());
        }
        code += "];\n";
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("data.rs"), code)?)
}

/// TOML goes in as JSON, which `compile` reads several times faster.
fn embedded(path: &Path) -> Result<String, Box<dyn Error>> {
    let text = fs::read_to_string(path)?.replace("\r\n", "\n");
    match path.extension().is_some_and(|extension| extension == "toml") {
        true => Ok(serde_json::to_string(&text.parse::<toml::Table>()?)?),
        false => Ok(text),
    }
}

fn link_hook() {
    let variable = |name| env::var(name).unwrap_or_default();
    if !variable("TARGET").ends_with("linux-gnu") || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return;
    }
    // Relocating the regex and parser tables at every start would cost half of what `cat` takes in all.
    println!("cargo::rustc-link-arg-bin=nunchi-hook=-no-pie");

    // With the unwinder inside, there is one library less to load. Where `cc` has none to offer, nothing changes.
    let found = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
    let unwinder = found.map(|found| String::from_utf8_lossy(&found.stdout).trim().to_owned()).unwrap_or_default();
    if variable("TARGET") == variable("HOST") && Path::new(&unwinder).is_absolute() {
        println!("cargo::rustc-link-arg-bin=nunchi-hook=-Wl,--push-state,--whole-archive,{unwinder},--pop-state");
    }
}
