#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-write=${HOME}/.claude/steward --allow-run=git
/**
 * `steward learn`: logs and searches what sessions have learnt.
 *
 * @module
 */

import { logLearning, toDraft, toTags, verifyLearning } from "../lib/model/learnings/add.ts";
import { renderLearnings } from "../lib/commands/learn/report.ts";
import {
  globalStore,
  LEARNING_TYPES,
  type LearningType,
  matches,
  projectStore,
  readLearnings,
  storesOf,
} from "../lib/model/learnings/store.ts";
import { readInput } from "../lib/base/files/read.ts";
import { findPlaces } from "../lib/base/places.ts";
import {
  collect,
  type Command,
  defineCommand,
  defineSubcommand,
  type JsonFlag,
  main,
  Option,
  parseAmount,
  show,
} from "../lib/base/terminal/command.ts";
import { findFolders } from "../lib/model/worktree/location.ts";
import { readRepository, type RepositoryIdentity } from "../lib/model/worktree/repository.ts";

const MAX_INPUT_BYTES = 100_000;

interface Flags extends JsonFlag {
  type?: LearningType;
  tag?: string[];
  global?: boolean;
}

export function program(): Command {
  const logging = 'steward learn log "The tests need TZ=UTC" --type pitfall --tag ci';
  const learn = defineCommand("learn", [logging, "steward learn search tests"]);
  defineSubcommand(learn, "log <text>", "Log a learning, or reinforce the same one", [logging])
    .addOption(typeOption("its kind").makeOptionMandatory())
    .option("--tag <tag>", "a tag; may be repeated", collect)
    .option("--confidence <1-10>", "how sure it is (default: 5)")
    .option("--global", "for every project")
    .action(log);
  withFilters(defineSubcommand(learn, "search <words...>", "List those that have all the words", [
    "steward learn search flaky tests",
  ])).action(search);
  withFilters(
    defineSubcommand(learn, "list", "List this project's and the global ones, best first", [
      "steward learn list --type pitfall --limit 5",
    ]),
  ).action((flags) => search([], flags));
  defineSubcommand(learn, "verify <id>", "Record that a learning still holds", [
    "steward learn verify 3f9a1c",
  ]).action(verify);
  return learn;
}

function typeOption(description: string): Option {
  return new Option("--type <type>", description).choices(LEARNING_TYPES);
}

function withFilters(command: Command): Command {
  return command
    .addOption(typeOption("only of this kind"))
    .option("--tag <tag>", "only with this tag; may be repeated", collect)
    .option("--global", "only the global ones")
    .option("--limit <count>", "at most this many", parseAmount);
}

async function log(
  text: string,
  flags: Flags & { type: LearningType; confidence?: string },
): Promise<void> {
  const content = text === "-" ? readInput(text, MAX_INPUT_BYTES) : text;
  const draft = toDraft({ ...flags, content, tags: flags.tag });
  const places = findPlaces();
  const store = flags.global
    ? globalStore(places)
    : await projectStore(places, await thisRepository());
  show(
    flags,
    await logLearning(store, draft, Date.now()),
    ({ id, timesLogged, confidence }) =>
      `${timesLogged > 1 ? "Reinforced" : "Logged"} ${id}, confidence ${confidence}`,
  );
}

async function search(words: string[], flags: Flags & { limit?: number }): Promise<void> {
  const places = findPlaces();
  const now = Date.now();
  const stores = flags.global
    ? [globalStore(places)]
    : await storesOf(places, await thisRepository());
  const query = { words, type: flags.type, tags: toTags(flags.tag) };
  const found = readLearnings(stores, now).filter((one) => matches(one, query)).slice(
    0,
    flags.limit,
  );
  show(flags, found, (_, screen) => renderLearnings(found, screen, now));
}

async function verify(id: string, flags: JsonFlag): Promise<void> {
  const stores = await storesOf(findPlaces(), await thisRepository());
  show(flags, verifyLearning(stores, id, Date.now()), (learning) => `Verified ${learning.id}`);
}

function thisRepository(): Promise<RepositoryIdentity> {
  return readRepository(findFolders(Deno.cwd()));
}

if (import.meta.main) await main(program());
