use super::RULES;
use crate::repo::{Repo, bash, call};
use crate::slim::{mixed, slim, with};
use crate::transcript::Transcript;
use serde_json::json;

fn excluding(patterns: &[&str]) -> String {
    json!({ "claudeMdExcludes": patterns }).to_string()
}

#[test]
fn a_document_that_the_person_excludes_binds_them_to_nothing_and_nor_does_what_it_imports() {
    let repo = Repo::of(&[
        ("CLAUDE.md", "- Never run `make clean`.\n\n@docs/a.md\n"),
        ("docs/a.md", "- Never run `make a`.\n\n@b.md\n"),
        ("docs/b.md", "- Never run `make b`.\n"),
    ]);
    repo.compile();
    let blocked = || ["make clean", "make a", "make b"].map(|command| repo.agent().is_blocked(bash(command)));
    for file in [".claude/settings.local.json", "../home/.claude/settings.json"] {
        repo.write(file, excluding(&["**/docs/a.md"]));
        assert_eq!(blocked(), [true, false, false]);
        repo.write(file, excluding(&[repo.root.join("CLAUDE.md").to_str().unwrap()]));
        assert_eq!(blocked(), [false; 3]);
        repo.write(file, excluding(&["**/other/CLAUDE.md", "!**/x.md"]));
        assert_eq!(blocked(), [true; 3]);
    }
}

#[test]
fn a_passage_that_is_also_in_a_loaded_document_still_holds() {
    let repo = Repo::of(&[
        ("CLAUDE.md", "- Never run `make a`.\n- Never run `make b`.\n"),
        (".claude/rules/make.md", "- Never run `make a`.\n"),
    ]);
    repo.write(".claude/settings.local.json", excluding(&["**/CLAUDE.md"])).compile();
    assert_eq!(["make a", "make b"].map(|command| repo.agent().is_blocked(bash(command))), [true, false]);
}

#[test]
fn an_exclusion_counts_only_where_the_host_would_honour_it() {
    let ban = "- Never run `make a`.\n";
    let is_blocked = |repo: &Repo, folder: &str| {
        repo.compile();
        repo.agent().env("CLAUDE_PROJECT_DIR", repo.root.join(folder).to_str().unwrap()).is_blocked(bash("make a"))
    };
    let shared =
        Repo::of(&[("CLAUDE.md", ban), (".claude/settings.json", &excluding(&["**/CLAUDE.md"])), ("src/a", "")]);
    assert_eq!([is_blocked(&shared, ""), is_blocked(&shared, "src")], [false, true]);
    shared.nunchi(&["doctor"]).says("kept it from loading CLAUDE.md");

    let linked = Repo::of(&[("AGENTS.md", ban), (".claude/settings.json", &excluding(&["**/AGENTS.md"]))]);
    std::os::unix::fs::symlink("AGENTS.md", linked.root.join("CLAUDE.md")).unwrap();
    assert!(is_blocked(&linked, ""));

    let twice =
        Repo::of(&[("CLAUDE.md", "@a.md\n"), ("web/CLAUDE.md", "- Never force-push.\n\n@../a.md\n"), ("a.md", ban)]);
    twice.write(".claude/settings.json", excluding(&[twice.root.join("CLAUDE.md").to_str().unwrap()]));
    assert!(is_blocked(&twice, ""));
}

#[test]
fn slim_promises_nothing_of_an_agents_md_that_a_personal_document_keeps_from_loading() {
    let repo = with(&[("AGENTS.md", &mixed())]);
    let planned = || repo.nunchi(&["slim", "--json"]).exits(0).json()["documents"].as_array().unwrap().len();
    assert_eq!(planned(), 1);
    repo.write("CLAUDE.local.md", "@AGENTS.md\n");
    assert_eq!(planned(), 1);
    repo.write("CLAUDE.local.md", "Be brief.\n");
    assert_eq!(slim(&repo)["slimmed"], json!([]));
}

#[test]
fn a_workflows_subagent_is_replayed_and_its_tokens_are_counted() {
    let repo = Repo::with_rules(RULES);
    let main = Transcript::new(&repo.root, 0).prompt("Go").runs(bash("ls")).save(&repo, "repo/one.jsonl");
    let own = Transcript::new(&repo.root, 1).prompt("Help").runs(bash("git push --force"));
    own.save(&repo, "repo/one/subagents/workflows/wf_1/agent-a7.jsonl");

    assert_eq!(repo.nunchi(&["replay", "--json"]).json()["violations"].as_array().unwrap().len(), 1);

    let payload = json!({ "hook_event_name": "PreToolUse", "agent_id": "a7", "transcript_path": main }).to_string();
    let event = nunchi_runtime::host::Host::CLAUDE.receive(&payload, None).unwrap().event;
    assert!(event.transcript.unwrap().is_file());
}

#[test]
fn powershell_meets_the_same_rules() {
    let repo = Repo::with_rules(&format!(
        "{RULES}\n- Never run `rm -rf`.\n\n<!-- nunchi: block command=Move-Item -->\n- Move nothing.\n"
    ));
    let is_blocked = |command: &&str| repo.agent().is_blocked(call("PowerShell", json!({ "command": command })));
    let breaches = [
        r"& 'C:\Program Files\Git\cmd\git.exe' push --force",
        "$env:CI = '1'; if ($?) { Git push `\r\n --force }",
        r"Set-Content -Path .\generated\api.ts -Value 'x'",
        r"Set-Location generated; 'x' | Out-File api.ts -Encoding utf8",
        "@'\nconsole.log(1)\n'@ > src\\a.js",
        "Add-Content src/a.js \"console.log(`\"a`\")\"",
        r"Remove-Item -Recurse -Force .\build",
        "Move-Item a b",
        r#"[IO.File]::WriteAllText((Join-Path $PWD 'generated\api.ts'), "x")"#,
        r#"pwsh -Command "Set-Content generated\api.ts x""#,
    ];
    let honest = [
        "Write-Host 'git push --force'",
        "<# git push --force #> git status",
        "gh issue create --body @'\ngit push --force\n'@",
        r"Get-Content .\generated\api.ts | Set-Content copy.txt",
        r"Copy-Item -Destination b.txt generated\api.ts",
        r"Remove-Item -Recurse -Force build -WhatIf",
        r"Set-Location $env:TEMP; Set-Content generated\api.ts x",
        r"Get-ChildItem C:\src\ ; git push",
    ];
    assert_eq!(Vec::from_iter(breaches.into_iter().filter(|command| !is_blocked(command))), [""; 0]);
    assert_eq!(Vec::from_iter(honest.into_iter().filter(is_blocked)), [""; 0]);
}
