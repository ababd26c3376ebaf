import assert from "node:assert/strict";
import { purposesOf } from "../../lib/model/transcript/commands.ts";

Deno.test("a command's purposes come from what it runs, not from what it mentions", () => {
  const expected = {
    "npm test": ["test"],
    "cd app && CI=1 pnpm run test:unit 2>&1 | tail": ["test"],
    "python3 -m pytest -q": ["test"],
    "./gradlew build": ["build"],
    "npx tsc --noEmit": ["build"],
    "cargo test && git -C . commit -m 'run make; npm test'": ["test", "commit"],
    "git commit -F - <<'EOF'\nnpm test\nEOF": ["commit"],
    "git commit --dry-run": [],
    "npm install jest": [],
    "echo 'git commit'; grep -r test src": [],
  };
  for (const [command, purposes] of Object.entries(expected)) {
    assert.deepEqual(purposesOf({ command }), purposes, command);
  }
});
