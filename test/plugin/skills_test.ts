import assert from "node:assert/strict";
import { join } from "node:path";
import { load } from "js-yaml";
import { parseShell, spell } from "../../lib/commands/guard/shell.ts";
import { selectMode } from "../../lib/base/grants/table.ts";
import { parseCommandLine } from "../support/programs.ts";
import { PROJECT, WINDOWS, World } from "../support/world.ts";

const SKILLS = [...Deno.readDirSync(join(PROJECT, "skills"))].map(({ name }) => {
  const text = Deno.readTextFileSync(join(PROJECT, "skills", name, "SKILL.md"));
  const [, head, body] = /^---\n(.*?)\n---\n(.*)$/s.exec(text);
  const blocks = [...body.matchAll(/^( *)```sh\n(.*?)\n\1```/gms)]
    .map(([, indent, block]) => block.replaceAll(new RegExp(`^${indent}`, "gm"), ""));
  const spans = [...body.matchAll(/`(steward\s[^`]+)`/g)].map(([, span]) =>
    span.replace(/\s+/g, " ")
  );
  return { folder: name, ...load(head), body, blocks, commands: [...blocks, ...spans] };
});

const skill = (name) => SKILLS.find(({ folder }) => folder === name);

/** The arguments of a command that a narrow allow rule covers: one call, and nothing to expand. */
function argumentsOf(command) {
  const [{ words }, ...others] = parseShell(command);
  assert.deepEqual(others, [], command);
  assert.ok(words.flat().every(({ kind }) => kind === "text") && !command.includes('{"'), command);
  const [program, ...args] = words.map(spell);
  assert.equal(program, "steward", command);
  return args;
}

Deno.test("every command in every skill is accepted by the real parser", async () => {
  assert.ok(SKILLS.length > 8);
  for (const { name, commands } of SKILLS) {
    assert.notDeepEqual(commands, [], name);
    for (const command of commands) {
      await assert.doesNotReject(parseCommandLine(argumentsOf(command)), `${name}: ${command}`);
    }
  }
  await assert.rejects(parseCommandLine(["status", "--nonesuch"]), /--nonesuch/);
});

Deno.test("skills approve in advance only exact commands that can write nothing", async () => {
  const rules = SKILLS.flatMap((one) => one["allowed-tools"] ?? []);
  assert.notDeepEqual(rules, []);
  for (const rule of rules) {
    assert.match(rule, /^Bash\(steward [a-z -]+\)$/);
    const [name, ...args] = argumentsOf(rule.slice("Bash(".length, -1));
    await parseCommandLine([name, ...args]);
    const { write, planned, run } = selectMode(name, args);
    assert.deepEqual([write, planned, run.includes("kill")], [[], undefined, false], rule);
  }
});

Deno.test("skills are named for their folders, name only each other, and only sds is hidden", () => {
  for (const { folder, name, description, ...fields } of SKILLS) {
    assert.equal(name, folder);
    assert.ok(description.length <= 1024, name);
    assert.equal(fields["disable-model-invocation"] === true, name === "sds", name);
  }
  const named = SKILLS.flatMap(({ body }) => body.match(/(?<=steward:)[\w-]+/g) ?? []);
  assert.notDeepEqual(named, []);
  assert.deepEqual(named.filter((other) => !skill(other)), []);
});

Deno.test({
  name: "the templates in the skills are accepted as they stand",
  ignore: WINDOWS,
  async fn() {
    using world = new World();
    const cwd = world.worktree(world.repo(), "one");
    const PATH = `${join(PROJECT, "hooks", "bin")}:${world.env.PATH}`;
    const env = { PATH, CLAUDE_CODE_SESSION_ID: "one" };
    const templates = SKILLS.flatMap(({ blocks }) => blocks);
    assert.notDeepEqual(templates, []);
    for (const block of templates) {
      const { code, stdout, stderr } = await world.spawn("sh", ["-c", block], { cwd, env })
        .finished;
      assert.equal(code, 0, `${block}\n${stdout}${stderr}`);
    }
  },
});
