/** Getting a parcel's commits into the repository here, and a branch onto them. */

import { HOUR } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { readConfig } from "../../git/config.ts";
import { isAncestor, readRefs } from "../../git/refs.ts";
import { listRemotes, networkSettings } from "../../git/remote/remotes.ts";
import { NO_HOOKS, writeGit } from "../../git/write.ts";
import { isWhole, returnHistory } from "../../store/objects/return_history.ts";
import { listCheckedOut } from "../recover/remaking.ts";
import { createBranch } from "../recover/worktree.ts";
import { numbered } from "./destination.ts";
import type { Placement } from "./incoming.ts";
import { copyOf } from "./objects.ts";
import type { ParcelContents } from "./parcel.ts";

/** Fetches the pushed commits that the parcel builds on, and adds its own once git has checked them. */
export async function bringCommits(
  places: Places,
  { label, primary }: Placement,
  { packs }: ParcelContents,
): Promise<void> {
  const failures: string[] = [];
  const fetchUnlessHere = async (commits: string[]): Promise<void> => {
    if (commits.length === 0 || await isWhole(primary, ...commits)) return;
    const config = await readConfig(primary);
    const network = networkSettings(config);
    // A clone may follow only some branches, so the commits are then asked for by their ids.
    for (const wanted of [[], commits]) {
      for (const { name } of listRemotes(config)) {
        const fetched = await probe(() =>
          writeGit(primary, "fetch", {
            flags: ["--quiet", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"],
            names: [name, ...wanted],
            env: network.env,
            config: { ...network.config, ...NO_HOOKS },
            network: true,
            timeout: HOUR,
          })
        );
        if (!fetched.ok) failures.push(fetched.reason);
        else if (await isWhole(primary, ...commits)) return;
      }
    }
    const why = failures[0] ? ` (${failures[0]})` : "";
    throw new StewardError(`it builds on pushed commits that cannot be fetched${why}`, {
      fix: `Fetch ${commits[0]} in "${primary}". If its branch was deleted from the remote, run ` +
        "git fetch --prune where the session is, and send it again.",
    });
  };
  if (await isWhole(primary, label.head)) return;
  for (const pack of packs) {
    await fetchUnlessHere(pack.bases);
    await returnHistory(places, copyOf(label), [pack], primary, { isUntrusted: true });
  }
  await fetchUnlessHere([label.head]);
}

/**
 * Puts a branch at the parcel's commit, and gives its name. That is `wanted`, unless such a branch
 * has other commits, or is checked out elsewhere.
 */
export async function claimBranch(
  { label: { head, upstream }, primary, commonDir, root, action }: Placement,
  wanted: string,
): Promise<string> {
  const refs = await readRefs(primary, ["refs/heads"]);
  const busy = await listCheckedOut(commonDir, root);
  const remotes = listRemotes(await readConfig(primary)).map(({ name }) => name);
  const clashes = (a: string, b: string): boolean => a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
  const others = numbered(`${wanted.replaceAll("/", "-")}-incoming`);
  for (let name = action === "beside" ? others.next().value : wanted;; name = others.next().value) {
    const ref = `refs/heads/${name}`;
    if (!name || busy.has(name) || refs.keys().some((other) => clashes(other, ref))) continue;
    const tip = refs.get(ref)?.id;
    if (tip === undefined) {
      const isUsable = name === wanted && remotes.includes(upstream?.[0] ?? "");
      await createBranch(primary, name, head, {
        upstream: isUsable ? upstream : undefined,
        isOurs: false,
      });
    } else if (await isAncestor(primary, tip, head)) await moveRef(primary, ref, head, tip);
    else continue;
    return name;
  }
}

/** Fails if the ref is no longer at `from`. */
export async function moveRef(root: string, ref: string, to: string, from = ""): Promise<void> {
  await writeGit(root, "update-ref", {
    flags: ["--no-deref", "-m", "steward receive"],
    names: [ref, to, from],
    config: NO_HOOKS,
  });
}
