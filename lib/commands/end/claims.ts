/** Judging what a record claims, from its words alone. Pure. */

import { excerpt } from "../../base/text/format.ts";
import { citedCommits, citedPaths } from "../../model/handoff/record/citations.ts";
import {
  isStillToCheck,
  type Statement,
  type Tag,
  TAG_PATTERN,
} from "../../model/handoff/record/statements.ts";

/** Something doubtful on a line of a draft. */
export interface DraftFinding {
  line: number;
  rule:
    | "untagged"
    | "no-basis"
    | "missing-file"
    | "missing-commit"
    | "not-borne-out"
    | "secret"
    | "prompt"
    | "unchecked";
  message: string;
}

const IS = String
  .raw`(?:is|are|was|were|(?:it|that)'s|must be|(?:seems|appears) to be|turned out to be)`;
const SYMPTOM = String
  .raw`(?:fail(?:s|ing|ures?)?|break(?:s|ing)|broken|crash(?:es|ing)?|hang(?:s|ing)?|leak(?:s|ing)?|stall(?:s|ing)?|flak(?:y|es)|slow\w*|panics?|spikes?|mismatch|wrong|times? out|happens?|occurs?|errors?|bug|regression)`;

const DIAGNOSES = [
  String
    .raw`${IS} (?:\w+ ){0,2}the (?:\w+ )?(?:source of(?! truth)|cause|culprit|reason|bottleneck|problem|issue)`,
  String
    .raw`(?:the|root) (?:\w+ )?(?:cause|reason|culprit|bottleneck)(?: (?:of|for|why|that|it|the|this|we) [^.;]{1,80}?)? (?:${IS}|lies)`,
  String
    .raw`the (?:real |actual |underlying )?(?:problem|issue|bug|leak|fix) (?:here )?(?:${IS}|lies)(?! (?:now |still )?(?:committed|merged|pushed|closed|filed|open|tracked|on))`,
  String.raw`^\W*(?:root cause|(?:likely |probable )?cause|diagnosis|culprit)\W{0,3}:`,
  String
    .raw`(?:should|will|would|ought to) (?:\w+ )?(?:be (?:fixed|resolved|gone|fine|ok|okay|stable|correct|faster|safe|enough|harmless|working)|fix|resolve|solve|work|pass(?! an? | the )|go away|save|prevent|take care of)|should (?:stop|no longer)`,
  String
    .raw`(?:caused|triggered|introduced) by|(?:stems?|resulted) from|traced (?:back )?to|${IS} (?:\w+ )?due to|(?:happens|occurs) (?:only )?(?:when|if)|boils down to|${IS} (?:\w+ )?(?:causing|driving|to blame|responsible for the|why the|what (?:causes|breaks|makes))`,
  String
    .raw`(?<!the |root |two |three |possible )causes (?!of|are)|explains (?:the ${SYMPTOM}|why)`,
  String
    .raw`${SYMPTOM}\b[^.;]{0,60}? (?:because|due to|comes? from)`,
  String
    .raw`${IS} (?:\w+ )?(?:unrelated|unaffected|pre-?existing|harmless|a red herring)|(?:not|n't) (?:affected|related)|nothing to do with`,
  String
    .raw`${IS} (?:\w+ )?safe to (?:delete|remove|drop|merge|ignore|deploy)|can (?:safely be|be (?:\w+ )?safely)`,
  String
    .raw`(?:nothing|nobody|no one|no other \w+) (?:else )?(?:uses|calls|imports|reads|depends on)|${IS} (?:unused|dead code|not used anywhere|never called)`,
  String.raw`probably|presumably|looks like an?|(?:most|${IS}) likely|I (?:think|suspect|believe)`,
].map((source) => new RegExp(String.raw`(?<!\w)(?:${source})(?!\w)`, "i"));

/** Words that turn a diagnosis into a question, a guess or a retraction. */
const NOT_ASSERTED =
  /\b(whether|if|thought|assumed|suspected|believed|wrongly|at first|initially|find out|check that|confirm that|(user|they|she|he) (said|says|asked|thinks|wants))\b/i;
const DECISION =
  /\b(decisions?|chose|decided|picked|went with|kept|opted|rejected|reverted|skipped|dropped|switched)\b/i;
const EVIDENCE =
  /\.\w+:\d+|https?:\/\/|\b(confirmed|reproduced|measured|bisect(ed)?|verified|observed|proved|shown|seen) (it |this )?(by|with|in|via|on|to|at|using)\b|\b(see|per|ran|evidence:?) `|\b(shows|showed|prints|printed|reports(?= \w)|reported|finds|found no|returned)\b/i;

/** The words that make a statement a diagnosis, if it is one. */
function diagnosisIn({ text, heading }: Statement): string | undefined {
  const own = text.replace(/`[^`]*`|"[^"]*"|“[^”]*”/g, "X").replaceAll("**", "");
  for (const sentence of own.split(/(?<=[.!?]) /).filter((each) => !each.endsWith("?"))) {
    for (const found of DIAGNOSES.map((pattern) => pattern.exec(sentence))) {
      if (!found) continue;
      const before = sentence.slice(0, found.index);
      const givesReason = /because|due to|reason/i.test(found[0]) &&
        DECISION.test(`${heading} ${sentence}`);
      if (!givesReason && !NOT_ASSERTED.test(before)) return found[0];
    }
  }
  return undefined;
}

function isTagged(statement: Statement | undefined): boolean {
  return statement !== undefined && (statement.tags.length > 0 || isTagged(statement.parent));
}

/** Diagnoses that have neither a tag nor their evidence. */
export function findUntagged(statements: readonly Statement[]): DraftFinding[] {
  return statements.flatMap((statement): DraftFinding[] => {
    const { line, text } = statement;
    if (isTagged(statement) || EVIDENCE.test(text) || citedCommits(text).length > 0) return [];
    const words = diagnosisIn(statement);
    if (!words) return [];
    const message = `"${excerpt(words, 60)}" reads as a diagnosis. Give its evidence, or tag it ` +
      "[verified], [derived], [unverified] or [assumed]";
    return [{ line, rule: "untagged", message }];
  });
}

const BASIS_OF: Readonly<Record<Tag, string>> = {
  verified: "how it was verified",
  derived: "what it was derived from",
  unverified: "what a check needs",
  assumed: "what would disprove it",
};

const GIVES_BASIS =
  /[(`;:—–→]| --? |[.,] \S|\b(by|via|from|with|ran|running|read|reading|per|against|if|unless|needs?|requires?|would|because|since|check(ed)?|see|saw)\b/i;

/** Tags that stand alone, without their evidence. */
export function findBareTags(statements: readonly Statement[]): DraftFinding[] {
  return statements.flatMap(({ line, text, tags: [tag], hasChildren, part }): DraftFinding[] => {
    if (!tag || hasChildren || part === "prompt") return [];
    const rest = text.replace(/`(\[\w+\])`/g, "$1")
      .replace(TAG_PATTERN, (_, _name, basis: string) => basis.trim() && "()").replace(
        /^[\s*:—–-]+|[\s*.]+$/g,
        "",
      );
    // Words after a tag that follows its claim are the basis.
    const follows = /\w.*\[\w+\]\W*\w/.test(text);
    if (follows || GIVES_BASIS.test(rest) || EVIDENCE.test(rest) || citedCommits(rest).length > 0) {
      return [];
    }
    return [{ line, rule: "no-basis", message: `[${tag}] does not say ${BASIS_OF[tag]}` }];
  });
}

// Each is compared with every claim, and no real prompt comes near this.
const MAX_PROMPT_STATEMENTS = 200;

const ACTION =
  /^\W*(next (action|step)s?\b|(then|now|first)\W+)?\W*(?<=\W|^)(next (action|step)|implement|fix|add|change|edit|remove|delete|write|refactor|apply|deploy|push|merge)\b/i;

/** A continuation prompt must point to files first, and must not state a guess as a fact. */
export function checkPrompt(statements: readonly Statement[]): DraftFinding[] {
  const prompt = statements.filter(({ part }) => part === "prompt").slice(0, MAX_PROMPT_STATEMENTS);
  const [first] = prompt;
  if (!first || (prompt.length === 1 && /^\W*(none|n\/a|not needed|no)\b/i.test(first.text))) {
    return [];
  }
  const findings: DraftFinding[] = [];
  const sentences = prompt.flatMap(({ text }) => text.split(/(?<=[.!?]) /));
  const pointer = sentences.findIndex((text) =>
    citedPaths(text).some(({ certain }) => certain) || /\bread\b.*\b(record|handoff)\b/i.test(text)
  );
  if (pointer < 0 || sentences.slice(0, pointer + 1).some((text) => ACTION.test(text))) {
    const message = "the continuation prompt must name the files to read before any action";
    findings.push({ line: first.line, rule: "prompt", message });
  }

  const doubts = statements.filter((each) => each.part === "body" && isStillToCheck(each))
    .map((claim) => ({ claim, words: keyWords(claim.text.replace(/\(.*|[;—].*/, "")) }));
  const hardened = prompt.filter((each) => !isStillToCheck(each)).flatMap(
    ({ line, text }): DraftFinding[] => {
      const said = new Set(keyWords(text));
      const claim = doubts.find(({ words }) =>
        words.length >= 3 && words.filter((word) => said.has(word)).length >= words.length * 0.7
      )?.claim;
      if (!claim) return [];
      const message = `this repeats the claim of line ${claim.line} without its [${
        claim.tags.at(-1)
      }]`;
      return [{ line, rule: "prompt", message }];
    },
  );
  if (doubts[0] && hardened.length === 0 && !prompt.some(isStillToCheck)) {
    const message = `the continuation prompt has none of the claims still to check, such as line ${
      doubts[0].claim.line
    }`;
    findings.push({ line: first.line, rule: "prompt", message });
  }
  return [...findings, ...hardened];
}

/** The stems of a text's longer words. */
function keyWords(text: string): string[] {
  const words = text.replace(TAG_PATTERN, "").toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];
  return [...new Set(words.map((word) => word.slice(0, 5).replace(/s$/, "")))];
}
