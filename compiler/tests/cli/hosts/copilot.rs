use super::{RULES, before, denies};
use crate::repo::Repo;
use serde_json::{Value, json};

fn at(second: u32, mut fields: Value) -> Value {
    fields["timestamp"] = json!(format!("2026-03-02T09:00:{second:02}.000Z"));
    fields
}

#[test]
fn each_of_its_ways_to_write_meets_a_ban_through_claude_codes_registration() {
    let patch = "*** Begin Patch\n*** Add File: generated/api.ts\n+x\n*** End Patch";
    for (tool, input) in [
        ("Write", json!({ "path": "generated/api.ts", "file_text": "x" })),
        ("Edit", json!({ "path": "a.js", "old_str": "a()", "new_str": "console.log(1)" })),
        ("Edit", json!({ "command": "create", "path": "a.js", "file_text": "console.log(1)" })),
        ("Edit", json!(patch)),
    ] {
        let reply = Repo::with_rules(RULES).reply("claude", at(0, before(tool, input)));
        assert_eq!(reply["permissionDecision"], "deny");
    }
    let look = before("Edit", json!({ "command": "view", "path": "generated/api.ts" }));
    assert!(!denies(Repo::with_rules(RULES).reply("claude", at(0, look))));
}

#[test]
fn with_two_registrations_one_answers() {
    let repo =
        Repo::with_rules("<!-- nunchi: inject role=violation command=\"make old\" -->\n- Avoid the old target.\n");
    for second in [1, 2] {
        let call = at(second, before("Bash", json!({ "command": "make old" })));
        let [first, again] = ["copilot", "claude"].map(|host| repo.reply(host, call.clone()));
        assert!(first["additionalContext"].as_str().unwrap().contains("Avoid") && again.is_null(), "{again}");
    }
}

#[test]
fn an_mcp_tool_is_blocked_only_where_its_server_is_certain() {
    let repo = Repo::with_rules("<!-- nunchi: block tool=\"mcp__db__*\" -->\n- Leave the database alone.\n");
    let twice = |tool| [1, 2].map(|second| denies(repo.reply("copilot", at(second, before(tool, json!({}))))));
    assert_eq!(twice("db-copy-query"), [true, false]);
    assert_eq!(twice("db-query"), [true, true]);
}

#[test]
fn how_to_lift_a_block_reaches_the_person_with_the_next_empty_reply() {
    let repo = Repo::with_rules(RULES);
    let send = |second, command| repo.reply("copilot", at(second, before("Bash", json!({ "command": command }))));
    assert!(!send(1, "git push --force").to_string().contains("nunchi allow"));
    assert!(send(2, "ls")["message"].as_str().unwrap().contains("nunchi allow"));
    assert!(send(3, "ls").is_null());
}
