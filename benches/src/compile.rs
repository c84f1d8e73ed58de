//! `nunchi compile`, as the documents and the repository grow.

use crate::checkout::Checkout;
use crate::{documents, timing};
use anyhow::Result;
use std::fs;
use std::path::Path;

const BYTES: usize = 35_000;

pub fn print(nunchi: &Path) -> Result<()> {
    println!("\n| `nunchi compile` | Rules | ms | Ratio |\n|---|--:|--:|---|");
    let mut first = None;
    for factor in [1, 10, 100] {
        let checkout = Checkout::compiled(nunchi, &documents::with_bytes(BYTES * factor))?;
        let time = timing::medians(1, 21 / factor.isqrt() + 1, |_| checkout.run(nunchi, &["compile"]))?[0];
        let (size, ratio) = (BYTES * factor / 1_000, time / *first.get_or_insert(time));
        println!("| {size} KB of documents | {} | {:.0} | {ratio:.1} times the first |", checkout.rules()?, time * 1e3);
    }

    let checkout = Checkout::compiled(nunchi, &documents::with_bytes(BYTES))?;
    for number in 0..5_000 {
        let folder = checkout.root.join(format!("packages/{}/src/{}", number / 50, number % 50));
        fs::create_dir_all(&folder)?;
        (0..20).try_for_each(|file| fs::write(folder.join(format!("{file}.rs")), ""))?;
    }
    checkout.run("git", &["add", "."])?;
    checkout.run("git", &["-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Add"])?;
    let times = timing::medians(2, 11, |index| match index {
        0 => checkout.run("git", &["status"]),
        _ => checkout.run(nunchi, &["compile"]),
    })?;
    let (rules, ratio) = (checkout.rules()?, times[1] / times[0]);
    println!("| 35 KB among 100,000 files | {rules} | {:.0} | {ratio:.1} times `git status` |", times[1] * 1e3);
    Ok(())
}
