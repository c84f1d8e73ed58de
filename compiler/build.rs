//! Embeds the data files, and links the hook for a quick start.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    // Relocating the regex and parser tables at every start would cost half of what `cat` takes in all.
    let target = env::var("TARGET").unwrap_or_default();
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().contains("crt-static");
    if target.ends_with("linux-gnu") && !is_static {
        println!("cargo::rustc-link-arg-bin=nunchi-hook=-no-pie");
    }

    println!("cargo::rerun-if-changed=data");
    let mut code = String::new();
    for (constant, folder) in [("LEXICONS", "lexicon"), ("CATALOGUE", "catalogue"), ("PACKS", "packs")] {
        let mut paths = fs::read_dir(Path::new("data").join(folder))?
            .map(|entry| entry?.path().canonicalize())
            .collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        let entry = |path: &Path| format!("({:?}, include_str!({path:?})),", path.file_stem().unwrap_or_default());
        let entries: String = paths.iter().map(|path| entry(path)).collect();
        code += &format!("pub(crate) const {constant}: &[(&str, &str)] = &[{entries}];\n");
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("data.rs"), code)
}
