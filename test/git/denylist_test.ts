import assert from "node:assert/strict";
import { join } from "node:path";
import {
  denylistPath,
  describeFlaws,
  readOwnership,
  whyThirdParty,
} from "../../lib/git/remote/ownership.ts";
import { World, write } from "../support/world.ts";

const REMOTE = {
  url: "https://github.com/me/app",
  hosted: { host: "github.com", owner: "me", name: "app" },
};

function judge(world, line) {
  const root = join(world.home, "code", "app");
  for (const folder of [root, join(world.home, "code", "ap")]) {
    Deno.mkdirSync(folder, { recursive: true });
  }
  write(denylistPath(world.places), `${line}\n`);
  const ownership = readOwnership(world.places, () => undefined);
  const matches = whyThirdParty(ownership, [REMOTE], [root]) !== undefined;
  return { matches, reported: describeFlaws(ownership.denylist).length > 0 };
}

Deno.test("a line of the denylist holds however it names the repository, and for no other", () => {
  using world = new World();
  const holding = [
    ...[
      "~/code/app",
      "~/code/app/",
      "~\\code",
      "$HOME/code/*",
      "~/**/app",
      `${world.home}/code/app/`,
    ],
    ...["me/*", "*/app", "github.com/m?/*", "Me/App/", "e/ap", "https://github.com/me/app/"],
    ...["https://github.com/me/app.git/", "git@github.com:me/app.git"],
  ];
  for (const line of holding) {
    assert.deepEqual(judge(world, line), { matches: true, reported: false }, line);
  }
  for (const line of ["~/code/ap", "e/*", "me/ap/", "acme/*", "me/*-old", "~sourcehut/app"]) {
    assert.deepEqual(judge(world, line), { matches: false, reported: false }, line);
  }
});

Deno.test("a line of the denylist that can match nothing is reported", () => {
  using world = new World();
  const lines = [
    "./app",
    "!me/app",
    '"me/app"',
    "$WORK/app",
    "^me/",
    "a/b, c/d",
    "~/gone",
    "github.com/me/app/pulls",
  ];
  for (const line of lines) {
    assert.deepEqual(judge(world, line), { matches: false, reported: true }, line);
  }
});
