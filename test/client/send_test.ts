import assert from "node:assert/strict";
import { findTranscript } from "../../lib/model/session/transcripts.ts";
import { backgroundDone } from "../support/hooks.ts";
import { NO_SSH } from "../support/sshd.ts";
import { ID, Machines, read, stateOf } from "../transfer/support.ts";
import { bash } from "./api.ts";
import { Client } from "./client.ts";
import { Codex } from "./codex.ts";
import { shell } from "./responses.ts";

/** How each agent begins a session in the worktree `refunds`, and goes on with it by `resume`. */
const AGENTS = {
  "Claude Code": async (world) => {
    const client = await Client.withSteward(world);
    world.shadow("claude", `exec '${client.program}' "$@"`);
    const allowed = ["--allowedTools", "Bash"];
    return {
      client,
      run: bash,
      begin: ({ repo }, text, replies) =>
        client.prompt(repo.path, text, { replies, args: ["-w", "refunds", ...allowed] }),
      resumeArgs: (text) => ["-p", text, ...allowed],
    };
  },
  Codex: async (world) => {
    const client = await Codex.withSteward(world);
    // With no terminal, `codex resume ID -C DIR TEXT` is spelt so.
    const exec = "exec --dangerously-bypass-hook-trust";
    world.shadow("codex", `exec '${client.program}' ${exec} "$3" "$4" "$1" "$2" "$5"`);
    return {
      client,
      run: shell,
      begin: ({ here }, text, replies) => client.prompt(here, text, { replies }),
      resumeArgs: (text) => [text],
    };
  },
};

const WAYS = {
  ssh: {
    there: (machines) => machines.send(),
    back: (machines) => machines.takeBack(),
  },
  file: {
    there: (machines) => machines.carry(machines.laptop, machines.devbox),
    back: (machines) => machines.carry(machines.devbox, machines.laptop),
  },
};

for (const [title, install] of Object.entries(AGENTS)) {
  for (const [way, { there: goThere, back: goBack }] of Object.entries(WAYS)) {
    const name = `a session of ${title} goes by ${way}, goes on with its history, and comes back`;
    Deno.test(name, { ignore: way === "ssh" && NO_SSH }, async () => {
      await using machines = new Machines();
      const { laptop, devbox, here, there } = machines;
      Deno.removeSync(findTranscript(laptop.places, ID).path);
      if (way === "ssh") await machines.connect();
      const agents = new Map([[laptop, await install(laptop)], [devbox, await install(devbox)]]);
      /** Gives all that the model was sent. The other machine's files are out of reach meanwhile. */
      const resume = async (world, text, command, sessionName = "refunds") => {
        const { client, run, resumeArgs } = agents.get(world);
        const other = world === laptop ? devbox : laptop;
        client.api.script = [run(command)];
        await backgroundDone(other);
        Deno.renameSync(other.home, `${other.home}.away`);
        const args = ["resume", sessionName, "--yes", "--", ...resumeArgs(text)];
        const { code, stderr } = await world.steward(args, { env: client.env });
        Deno.renameSync(`${other.home}.away`, other.home);
        assert.equal(code, 0, stderr);
        return client.api.heard;
      };
      const notices = (heard) => heard.match(/has come from another machine/g)?.length;

      const { begin, run } = agents.get(laptop);
      const half = "echo one > a && git add a && git commit -qm One && echo two > b && " +
        "git add b && echo three > c && echo KEY=1 > .env";
      await begin(machines, "Mend the zeppelin", [run(half)]);
      await goThere(machines);
      assert.deepEqual(stateOf(devbox, there), stateOf(laptop, here));

      const first = await resume(devbox, "Now the rudder", "cat a b c .env > seen");
      assert.match(first, /Mend the zeppelin[^]*Now the rudder/);
      assert.equal(read(there, "seen"), "one\ntwo\nthree\nKEY=1\n");
      const second = await resume(devbox, "And the tail", "git add -A && git commit -qm Two");
      assert.deepEqual([notices(first), notices(second)], [1, 1]);
      assert.doesNotMatch(second, /Before any edit, quit/);

      await goBack(machines);
      assert.deepEqual(stateOf(laptop, here), stateOf(devbox, there));
      const last = await resume(laptop, "Land it", "git log --format=%s -2 > log");
      assert.match(last, /Mend the zeppelin[^]*Now the rudder[^]*And the tail[^]*Land it/);
      assert.equal(read(here, "log"), "Two\nOne\n");
      if (way === "ssh") return;

      await resume(devbox, "Paint it green", "true");
      await machines.pack();
      const beside = await devbox.json([...machines.receiveArgs(), "--beside"]);
      const forked = await resume(devbox, "Compare", "cp log copy", beside.name);
      assert.match(forked, /Mend the zeppelin[^]*Land it[^]*Compare/);
      assert.doesNotMatch(forked, /Paint it green/);
      assert.equal(read(beside.cwd, "copy"), "Two\nOne\n");
    });
  }
}
