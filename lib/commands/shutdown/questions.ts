/** What a shutdown may have to ask. It has no terminal, so it stops and names the flag to add. */

/** Each question by the name of its flag, with what each answer does. */
export const QUESTIONS = {
  tasks: {
    when: "background tasks are still running",
    choices: {
      wait: "wait a minute more",
      kill: "go on once you have stopped each with the client's TaskStop tool",
      leave: "go on, and leave them to end with the client",
    },
  },
  onDefault: {
    when: "the work is on the default branch or a detached HEAD",
    choices: {
      commit: "commit here, and push nothing",
      branch: "move to a new branch, commit and push (--branch NAME names it)",
      leave: "neither commit nor push",
    },
  },
  onShared: {
    when: "another session works in this tree",
    choices: { commit: "commit and push, its changes too", leave: "neither commit nor push" },
  },
  onMissing: {
    when: "most of the tracked files are missing",
    choices: { commit: "commit their deletion too", leave: "neither commit nor push" },
  },
  onMerged: {
    when: "the pull request is merged or set to merge itself",
    choices: { push: "push all the same", hold: "keep the commits here" },
  },
  onRisky: {
    when: "unpushed commits hold a likely secret or a huge file",
    choices: { push: "push all the same", hold: "keep the commits here" },
  },
  onThirdParty: {
    when: "the repository is somebody else's",
    choices: { send: "push and comment there", hold: "send nothing there" },
  },
} as const;

export type QuestionName = keyof typeof QUESTIONS;

/** What the user has decided. */
export type Answers = { [Name in QuestionName]?: keyof typeof QUESTIONS[Name]["choices"] } & {
  /** The new branch for `onDefault`. */
  branch?: string;
  /** Paths from the root, to commit although they look secret, huge or personal. */
  include?: readonly string[];
  noPush?: boolean;
  noExit?: boolean;
};

/** A reason to stop, and the ways to go on. */
export interface Question {
  question: string;
  choices: { flag: string; effect: string }[];
}

/** `--on-default` for `onDefault`. */
export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

export function ask(name: QuestionName, question: string): Question {
  const choices = Object.entries(QUESTIONS[name].choices)
    .map(([answer, effect]) => ({ flag: `${flagOf(name)} ${answer}`, effect }));
  return { question, choices };
}
