import { join } from "node:path";
import { newSessionId, Transcript } from "../support/transcript.ts";
import { write } from "../support/world.ts";
import { both, DAY, HOUR, recorded } from "./recording.ts";

/** Work that is unsaved, in review, parked, and in a primary checkout. Gives the repository. */
async function fillWorld(world, github) {
  const shop = world.repo("shop");
  const begin = (number, cwd, age) =>
    new Transcript({ sessionId: newSessionId(number), cwd, start: world.now - age - HOUR / 2 });

  const webhooks = world.worktree(shop, "webhooks");
  write(join(webhooks, "queue.js"), "");
  begin(1, webhooks, 5 * DAY).prompt("Why do webhooks get lost?")
    .failing("npm test", "Error: connection reset by Redis").edit("src/app.js")
    .say("They are dropped when Redis restarts.").save(world);
  begin(2, webhooks, 3 * DAY).title("Queue the webhooks").at(150_000).prompt("Add a queue")
    .say("The queue is in. Redis or Postgres?").save(world);

  const login = world.pushed(shop, { name: "login", idle: DAY + HOUR });
  github.addPullRequest(shop, { number: 102, headRefName: login.branch, headRefOid: login.head });

  const old = world.worktree(shop, "old");
  const expired = begin(3, old, 40 * DAY).prompt("Drop the Redis cache").say("Done.").save(world);
  await world.json(["park", old]);
  Deno.removeSync(expired);

  begin(4, world.repo("etl").path, 2 * HOUR).prompt("환불정책을 정리해 줘").say("Done.").save(
    world,
  );
  return shop;
}

recorded("front_door", async (recording, world, github) => {
  await recording.table(["status", "find redis"]);
  const shop = await fillWorld(world, github);
  await recording.table([
    ...both("status"),
    "status --all --offline",
    "status --repo nosuch",
    ...both("find redis"),
    "find redis --limit 1",
    "find redis --since 4d --repo shop",
    "find 정책",
    "find 'connection reset'",
    "find 'connection reset' --tools",
    ["find --file src/app.js", { cwd: shop.path }],
    "find",
    "find redis --since lately",
    "find redis --limit 0",
    ...both("resume webhooks --dry-run"),
    ...both("resume old --dry-run"),
    "resume nosuch --dry-run",
  ]);
});
