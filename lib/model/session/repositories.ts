/** Narrowing sessions to the repositories that the user named. */

import { basename } from "node:path";
import type { RepositoryPaths } from "../../git/checkout.ts";
import { UsageError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import { probeSync } from "../../base/probe.ts";
import { listSome } from "../../base/text/format.ts";
import { findCheckout } from "../worktree/find_checkout.ts";
import { rootNamed } from "./names.ts";
import { repositoryOf, type Session } from "./session.ts";

/** The checkouts that these paths are in. A path that is in none is left out. */
export function checkoutsAt(paths: readonly string[]): RepositoryPaths[] {
  return paths.flatMap((path) => {
    const found = probeSync(() => exists(path) ? findCheckout(path) : undefined);
    return found.ok && found.value || [];
  });
}

/** The sessions of some repositories, each given by its path or its folder's name. */
export function inRepositories(
  sessions: readonly Session[],
  names: readonly string[],
  home: string,
): Session[] {
  const known = [...new Set(sessions.flatMap((session) => repositoryOf(session)?.primary ?? []))];
  const wanted = names.flatMap((name) => {
    const called = known.filter((primary) =>
      basename(primary).toLowerCase() === name.toLowerCase()
    );
    if (called.length > 0) return called;
    const [checkout] = checkoutsAt([rootNamed(name, home) ?? name]);
    if (checkout) return checkout.primary;
    throw new UsageError(
      `Cannot show "${name}": it is neither a repository's folder nor its name`,
      known.length > 0
        ? `Give a path, or one of: ${listSome(known.map((one) => basename(one)), 12)}.`
        : "Give a path.",
    );
  }).map(pathKey);
  return sessions.filter((session) =>
    wanted.includes(pathKey(repositoryOf(session)?.primary ?? ""))
  );
}
