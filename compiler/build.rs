//! Embeds the data files, and links the hook for a quick start.

use std::{env, fs, io, path::Path, process::Command};

fn main() -> io::Result<()> {
    link_hook();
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
