# Tells the person, once, that the plugin has no binary to run.
cat >/dev/null
told="${CLAUDE_PLUGIN_DATA:?}/told-missing"
[ -e "$told" ] && exit 0
touch "$told" || exit 0
cat <<'JSON'
{"systemMessage": "nunchi: nunchi-hook is not on PATH, so no rules are delivered. Run `cargo install --locked --path compiler` in a clone of nunchi's repository, then `nunchi compile` in your project."}
JSON
