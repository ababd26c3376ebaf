import assert from "node:assert/strict";
import { join } from "node:path";
import { resolveSshAlias } from "../../lib/git/remote/ssh_alias.ts";
import { World, write } from "../support/world.ts";

Deno.test("an alias is found however ssh's settings spell it", () => {
  using world = new World();
  write(join(world.home, ".ssh", "conf.d", "job.conf"), "Host job\n  HostName ssh.github.com\n");
  write(
    join(world.home, ".ssh", "config"),
    [
      "Include ~/.ssh/conf.d/*.conf missing",
      "Host lab gh-lab # not GitHub",
      "\tHostName gitlab.com",
      "host gh-* !gh-old",
      '  hostname = "GitHub.com"',
      "Match originalhost one,two",
      "  HostName %h.example",
      "Match exec true",
      "  HostName never.example",
    ].join("\r\n"),
  );
  const expected = {
    "job": "ssh.github.com",
    "gh-lab": "gitlab.com",
    "gh-work": "github.com",
    "gh-old": undefined,
    "two": "two.example",
    "other": undefined,
  };
  for (const [alias, host] of Object.entries(expected)) {
    assert.equal(resolveSshAlias(alias, world.home), host, alias);
  }
});
