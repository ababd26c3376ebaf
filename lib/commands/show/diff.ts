/** A session's change, or one prompt's, as a patch. Read-only. */

import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { diffTexts } from "../../base/text/diff.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import { shortId } from "../../model/session/names.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import type { FileChange, StateComparison } from "../../store/changes/compare.ts";
import type { VersionOfFile } from "../../store/changes/state.ts";
import { readTexts, type VersionText } from "../../store/changes/texts.ts";
import { compareWithBase, isIgnored, readMergeTarget } from "../../store/changes/work.ts";
import { parentPath } from "../../store/files/manifest.ts";
import { fileFilter } from "../recover/source.ts";
import { findWorkplace, isLitter } from "./show.ts";
import { requirePrompt, type SessionWithPrompts } from "./subject.ts";
import { compareTurns, readLastState, surveyState } from "./work.ts";

/** The patch of one prompt, or with no `number` of the branch. `files` narrows it. */
export async function diffSession(
  places: Places,
  subject: SessionWithPrompts,
  { number, files }: { number: number | undefined; files: readonly string[] },
): Promise<string> {
  const patches: string[] = [];
  const compared = number === undefined
    ? [await compareBranch(places, subject, files)]
    : await comparePrompt(places, subject, number);
  for (const { root, commonDir, comparison } of compared) {
    const isWanted = fileFilter(root, files);
    // A folder's name does not name the files in it.
    const filters = files.map((name) => fileFilter(root, [name]));
    const isNamed = (path: string): boolean =>
      filters.some((takesIn) => takesIn(path) && !takesIn(parentPath(path)));
    const isHidden = ({ path, before, after }: FileChange): boolean =>
      (isIgnored(before) || isIgnored(after)) && !isNamed(path);
    const changes = comparison.changes.filter((change) =>
      isWanted(change.path) && !(isHidden(change) && (number === undefined || isLitter(change)))
    );
    const shown = changes.filter((change) => !isHidden(change));
    const [before, after] = await Promise.all([
      readTexts(places, commonDir, comparison.from, shown.flatMap((one) => one.before ?? [])),
      readTexts(places, commonDir, comparison.to, shown.flatMap((one) => one.after ?? [])),
    ]);
    const texts = new Map([...before, ...after]);
    for (const change of changes) {
      const body = isHidden(change)
        ? ["An ignored file. To see its content, name it with --file."]
        : describeContent(change, texts);
      patches.push([...describeFile(change), ...body, ""].join("\n"));
    }
  }
  return patches.join("");
}

interface Compared {
  root: string;
  commonDir: string;
  comparison: StateComparison;
}

async function compareBranch(
  places: Places,
  subject: SessionWithPrompts,
  files: readonly string[],
): Promise<Compared> {
  const workplace = findWorkplace(places, subject);
  let state = workplace && await readLastState(places, workplace, workplace.root);
  if (!workplace || !state) {
    throw new StewardError(
      "Cannot show the change: the session has no checkout, nor a copy of one",
    );
  }
  const checkout = state.folder && files.length > 0 && findCheckout(state.folder);
  if (checkout) state = await surveyState(places, { checkout });
  const comparison = await compareWithBase(await readMergeTarget(workplace.commonDir), state);
  return { ...workplace, comparison };
}

async function comparePrompt(
  places: Places,
  { session, prompts }: SessionWithPrompts,
  number: number,
): Promise<Compared[]> {
  const name = shortId(session.id);
  const compared = await compareTurns(places, requirePrompt(prompts, number, name).turns);
  if (compared.size === 0) {
    throw new StewardError(`Cannot show the change of prompt ${number}: it has no snapshot`, {
      fix:
        `The plugin was not running, or the snapshot has expired. For the whole change: steward show ${name} --diff`,
    });
  }
  return Array.from(compared, ([{ series }, comparison]) => ({ ...series.checkout, comparison }));
}

function gitMode({ kind, mode, isSubmodule }: VersionOfFile): string {
  if (isSubmodule) return "160000";
  return kind === "link" ? "120000" : mode > 0 && mode & 0o100 ? "100755" : "100644";
}

/** Git quotes a path that has a control character or a quote, much as JSON does. */
function quote(path: string): string {
  return /["\\\p{Cc}]/u.test(path) ? JSON.stringify(path) : path;
}

function describeFile({ path, before, after }: FileChange): string[] {
  const [old, now] = [before && gitMode(before), after && gitMode(after)];
  const modes = !old
    ? [`new file mode ${now}`]
    : !now
    ? [`deleted file mode ${old}`]
    : old === now
    ? []
    : [`old mode ${old}`, `new mode ${now}`];
  return [`diff --git ${quote(`a/${path}`)} ${quote(`b/${path}`)}`, ...modes];
}

function describeContent(
  { path, before, after }: FileChange,
  texts: ReadonlyMap<VersionOfFile, VersionText>,
): string[] {
  let [old = "", now = ""] = [before, after].map((version) => version && texts.get(version));
  if (typeof old !== "string") return [`The content is ${old.lacks}.`];
  if (typeof now !== "string") return [`The content is ${now.lacks}.`];
  // Git may convert line endings at a checkout.
  if (before?.status === "committed" && !old.includes("\r")) now = now.replaceAll("\r\n", "\n");
  if (after?.status === "committed" && !now.includes("\r")) old = old.replaceAll("\r\n", "\n");
  // Whole texts are masked, since a hunk may hold only the middle of a key.
  const hunks = diffTexts(redactSecrets(old), redactSecrets(now));
  if (hunks.length === 0) return old === now ? [] : ["Only a secret has changed."];
  return [
    `--- ${before ? quote(`a/${path}`) : "/dev/null"}`,
    `+++ ${after ? quote(`b/${path}`) : "/dev/null"}`,
    ...hunks,
  ];
}
